"""An editor for each kind of rule. The grid beside it is its live preview."""
