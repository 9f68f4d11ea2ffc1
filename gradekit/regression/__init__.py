"""Quantities and their working, drawing data, and derivations."""
