"""Code matrices and the decoders that turn binary scores into classes."""
