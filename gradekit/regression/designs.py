"""The kinds of table that can be drawn, and their columns. Drawing itself needs NumPy, and is kept apart."""

COLUMNS = {
    "line": ("x", "y"),
    "origin": ("x", "y"),
    "root": ("x", "y"),
    "plane": ("x", "z", "y"),
}
