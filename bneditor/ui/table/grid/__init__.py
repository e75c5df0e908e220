"""The grid that shows a sheet: its cells, and the headers that stay in view around them."""
