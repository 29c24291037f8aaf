"""Read the tables that papers print, check their values for consistency, and compare them with runs."""
