"""A model as one interactive HTML file. Nothing here loads Qt."""
