"""What would make a study's scores higher than those on new rows."""
