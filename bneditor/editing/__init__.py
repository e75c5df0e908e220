"""The checker, expectations, and the edits that need beliefs."""
