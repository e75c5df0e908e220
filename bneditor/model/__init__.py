"""Immutable networks, and the plain edits on them as pure functions."""
