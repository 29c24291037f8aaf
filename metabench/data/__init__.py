"""List, download, generate, read and prepare datasets."""
