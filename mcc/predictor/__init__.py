"""A fitted method with its schema, and its form as JSON and plain arrays."""
