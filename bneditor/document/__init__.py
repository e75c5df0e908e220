"""The open file: its history, whether it is saved, and its recovery."""
