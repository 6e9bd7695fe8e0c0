"""Published trees of any kind: their nodes, the walk down them, and their layout and drawing."""
