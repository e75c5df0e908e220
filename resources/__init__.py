"""Example networks and icons, installed as `bneditor.resources`."""
