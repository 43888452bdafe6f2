"""Each test here runs a small count, or with SOAK=1 its full one."""

import os
import random

import pytest


@pytest.fixture
def count():
    return lambda small, full: full if os.environ.get("SOAK") else small


@pytest.fixture
def chance():
    return random.Random(random.getrandbits(64))
