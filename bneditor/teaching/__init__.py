"""Compilation and the classic methods of inference, told step by step."""
