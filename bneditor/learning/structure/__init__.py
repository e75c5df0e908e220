"""Learning a network's arcs from cases."""
