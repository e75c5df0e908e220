"""Sequences from tables of cases, and a dynamic network's tables from sequences."""
