"""Grammar, tree, exact evaluation, rounding and printing. Knows no statistics."""
