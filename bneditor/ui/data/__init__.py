"""The Data tab: a table of cases, and the steps that learn from it."""
