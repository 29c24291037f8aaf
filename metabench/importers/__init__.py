"""Reading results that other programs wrote, and joining results from several places."""
