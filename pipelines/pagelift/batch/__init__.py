"""Many pages at once: worker processes, time limits, output folders, resuming and the report."""
