"""The classic methods of inference, worked with plain tables that can be shown."""
