"""The steps of a timeline as pictures, slides and TikZ."""
