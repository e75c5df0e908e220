"""The step that says what each column means."""
