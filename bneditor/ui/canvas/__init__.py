"""The canvas: the network as cards and arcs, and every way to edit it there."""
