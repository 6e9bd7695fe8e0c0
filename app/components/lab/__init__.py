"""The Lab page's sections, and the class tree that it publishes for advisors."""
