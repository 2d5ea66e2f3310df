"""Ways to turn the predictions of many classifiers into one."""
