"""Many pages at once: worker processes, scheduling and time limits."""

DEFAULT_TIMEOUT = 600.0  # seconds for a page
