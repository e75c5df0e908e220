"""Cross-validation: how well learned networks predict cases that they have not seen."""
