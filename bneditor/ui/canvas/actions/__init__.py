"""What menus and keys can do on the canvas, each with the commands that offer it."""
