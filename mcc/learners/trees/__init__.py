"""What the tree learners share: sorted columns, resampling, and one form for fitted trees."""
