"""Packages that a platform marks by itself."""
