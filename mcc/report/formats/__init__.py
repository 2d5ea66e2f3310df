"""One module for each format, whose `render` turns a document into text."""
