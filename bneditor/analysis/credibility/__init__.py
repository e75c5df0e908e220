"""How sure the beliefs are, given how many cases' worth the rows are."""
