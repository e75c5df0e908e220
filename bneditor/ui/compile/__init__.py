"""The Compile tab, and the thumbnails that open it."""
