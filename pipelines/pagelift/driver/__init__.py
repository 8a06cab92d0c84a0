"""Drive a run: feed inputs to the workers, and send their pages to a folder or a stream."""
