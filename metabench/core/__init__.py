"""What every layer shares: errors, safe writing, compiling, and the record of a task."""
