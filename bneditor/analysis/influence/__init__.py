"""How strong each arc is."""
