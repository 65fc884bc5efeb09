"""Our own figure and sets, built by code. What they build is CC0."""
