"""Documents, plots and the interface's wording."""
