"""One class for each thing that a press of the mouse can begin."""
