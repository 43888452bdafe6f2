"""Our kernels timed beside their peers. Each module with a `run()` is one bench."""
