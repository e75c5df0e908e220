"""The chapters of a timeline. Each puts one stage into steps, sentences and scenes."""
