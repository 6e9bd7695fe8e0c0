"""What a test does when this machine lacks a program that it needs."""

import os

import pytest


def missing(reason):
    """CI must run everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
