"""Tables, sentences and figures for people, and their forms as LaTeX, Markdown and HTML."""
