"""One file a command: arguments in, one call into `api`. Heavy imports wait until a command runs."""
