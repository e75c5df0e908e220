"""The manual, installed as `bneditor.manual`."""
