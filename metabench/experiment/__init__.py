"""From a config to stored runs."""
