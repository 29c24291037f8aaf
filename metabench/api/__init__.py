"""What each command does. A function here returns records, prints nothing, and reports through `events`."""
