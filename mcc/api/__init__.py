"""Running, opening and comparing studies from Python."""
