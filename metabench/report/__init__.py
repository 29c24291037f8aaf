"""Output for people: terminal, figures, LaTeX, Markdown and HTML."""
