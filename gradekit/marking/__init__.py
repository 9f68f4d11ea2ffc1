"""A typed answer and a problem in, a frozen verdict out. No files, no wording."""
