"""Whole tasks, as plain calls that the command line and the web pages share."""
