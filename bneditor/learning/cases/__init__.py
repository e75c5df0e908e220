"""Gives a table of texts its meaning: which column is which node, and which value which state."""
