"""Skips a test whose outside program or data is missing, except in CI."""

import os

import pytest


def need(found, reason):
    """Gives `found` back. Without it the test skips on a user's machine, and fails in CI."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and no test may skip in CI")
    pytest.skip(reason)
