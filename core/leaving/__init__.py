"""The chance that a student takes no course in the next two regular terms, and has no degree."""
