"""The sections of one student's page."""
