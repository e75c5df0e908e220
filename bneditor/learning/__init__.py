"""Learning tables and structure from cases, and validating the result."""
