"""The lessons beside that of the junction tree, one to a module."""
