"""All that exists only for several servers."""
