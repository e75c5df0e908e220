"""The inference panel: the findings, and what follows from them."""
