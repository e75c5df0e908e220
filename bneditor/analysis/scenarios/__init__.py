"""Beliefs under several scenarios, side by side."""
