"""Experiments of `kind: stacking`: combiners over a library of classifiers."""
