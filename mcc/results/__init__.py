"""The results folder: its format, and reading and writing it."""
