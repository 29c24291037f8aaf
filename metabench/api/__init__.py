"""What each command does, one file a command, with no knowledge of the command line."""
