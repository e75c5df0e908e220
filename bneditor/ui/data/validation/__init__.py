"""The step that cross-validates."""
