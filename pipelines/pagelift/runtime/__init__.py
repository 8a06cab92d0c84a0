"""Many pages at once: worker processes, time limits, output folders, resuming and the report."""

DEFAULT_TIMEOUT = 600.0  # seconds for a page
