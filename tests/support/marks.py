"""Splits a test's cases between `make test` and `make test-all`."""

import pytest


def slow_but_first(cases):
    """The cases for `parametrize`, with all but the first marked slow."""
    first, *others = cases
    rows = (case if isinstance(case, tuple) else (case,) for case in others)
    return [first, *(pytest.param(*row, marks=pytest.mark.slow) for row in rows)]
