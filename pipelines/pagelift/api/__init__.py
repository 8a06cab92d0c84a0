"""The Python API. The package's `__all__` says what is public."""
