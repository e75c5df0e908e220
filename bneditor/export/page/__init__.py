"""A model as one interactive HTML file. Nothing here loads Qt."""

TABLES_NOTICE = "The page holds all the network's tables, and anyone who has it can read them."
