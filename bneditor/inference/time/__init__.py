"""Inference over time: the tree of one slice, swept along the steps."""
