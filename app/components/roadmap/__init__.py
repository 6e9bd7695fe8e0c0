"""The clickable tree, and the panels around a roadmap."""
