"""Networks that are learned to predict one outcome."""
