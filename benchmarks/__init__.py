"""Gradepath beside its peers, in one run. Each module's `run(options)` yields the rows of one table."""
