"""The usual kind of experiment: learners x reductions x selection strategies."""
