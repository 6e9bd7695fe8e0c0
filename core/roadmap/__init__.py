"""Yearly regression trees, their routes and their drawing."""
