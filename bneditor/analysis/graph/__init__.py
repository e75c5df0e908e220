"""What the arcs alone say: independence, factorisation, and which effects are identified."""
