"""Generated pages, examples and training for the networks that pagelift ships."""
