"""The list of errors and notes, and the expectations that it runs."""
