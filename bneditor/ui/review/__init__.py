"""The panel in which proposed arcs are reviewed, beside the canvas."""
