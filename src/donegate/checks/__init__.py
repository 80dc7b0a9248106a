"""Running the repository's own checks, and saying whose fault a failure is."""
