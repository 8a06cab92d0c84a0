"""The pagelift command. Nothing here is a public Python API."""
