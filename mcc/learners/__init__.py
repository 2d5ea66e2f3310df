"""Base learners, which share work between the subproblems of one training set."""
