"""The selected node's table, and the editors of the rules that write it."""
