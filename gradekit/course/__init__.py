"""Exercises, assignments, students and the record."""
