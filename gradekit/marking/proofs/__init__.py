"""Checking proofs: evaluation decides whether a step is valid, and shape whether it gets anywhere."""
