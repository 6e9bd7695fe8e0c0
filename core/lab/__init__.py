"""Classifiers, validation, statistics and indicator courses."""
