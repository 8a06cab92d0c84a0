"""Scripts for working on pagelift. They are not installed with it."""
