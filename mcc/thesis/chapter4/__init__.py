"""Chapter 4: shared or independent hyperparameters."""
