"""The main window, and all that surrounds its parts: menus, docks, files and notices."""
