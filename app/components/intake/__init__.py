"""The parts of the pages that take and correct records."""
