"""The step that learns arcs."""
