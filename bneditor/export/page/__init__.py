"""A model as one interactive HTML file. Nothing here loads Qt."""

TABLES_NOTICE = "The page holds all the network's tables, and anyone who has it can read them."
LESSON_NOTICE = "The page shows the network's tables and findings to anyone who has it."
