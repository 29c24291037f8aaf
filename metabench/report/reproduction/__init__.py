"""A paper's own tables and figures, made from our runs, with the printed values beside ours."""
