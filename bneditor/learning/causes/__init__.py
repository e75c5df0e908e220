"""Causal effects, estimated from cases."""
