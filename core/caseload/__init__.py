"""Who needs a talk, and why."""
