"""The files that learning platforms give and take."""
