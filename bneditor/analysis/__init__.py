"""Questions put to a model. None of them changes it."""
