"""What every layer shares: errors, messages, names, safe writing of files, and compiling."""
