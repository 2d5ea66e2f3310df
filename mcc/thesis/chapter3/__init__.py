"""Chapter 3: regularised stacking."""
