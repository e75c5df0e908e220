"""Dynamic networks in the window: the step on show, and the Time tab."""
