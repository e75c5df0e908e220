"""Filling in tables: cells, rules, typed numbers, and the way to and from spreadsheets."""
