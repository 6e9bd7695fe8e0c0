"""Errors whose message is written for the person who will read it."""


class GradepathError(Exception):
    """Says what is wrong, where, and how to mend it. Pages and commands show it as it is."""


class NotEnoughHistory(GradepathError):
    """There are too few past students to learn from; the message says what is missing."""
