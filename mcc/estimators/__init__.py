"""scikit-learn classes, over the same code that the runner uses."""
