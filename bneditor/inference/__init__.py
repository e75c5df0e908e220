"""Triangulation, the junction tree, its compiled kernels, and sampling."""
