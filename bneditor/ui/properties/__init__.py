"""The properties of the selected nodes, or of the network."""
