"""The one place in the window where analyses open. Each is a module here, listed in `catalogue`."""
