"""Our results beside those of Reid (2010)."""
