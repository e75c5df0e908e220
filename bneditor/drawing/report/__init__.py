"""A model written up for people who do not have the editor."""
