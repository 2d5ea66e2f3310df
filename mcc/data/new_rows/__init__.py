"""Reading later tables as the training table was read: test files, and rows to label."""
