"""Hyperparameter searches over the subproblems of a reduction."""
