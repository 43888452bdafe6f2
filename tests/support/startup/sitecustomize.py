"""Runs first in every Python process that a test starts, since this folder is on PYTHONPATH."""

import os

if "TEST_SEED" in os.environ:
    import seeding

    seeding.seed_this_process()
if "TEST_LOOPBACK_ONLY" in os.environ:
    import loopback_only

    loopback_only.install()
