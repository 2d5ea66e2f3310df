"""Chapter 5: probabilistic pairwise classification."""
