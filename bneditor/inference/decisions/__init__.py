"""Influence diagrams, solved exactly by asking the engine about small parts of them."""
