"""The model library and its combiners (Reid 2010, chapter 3)."""
