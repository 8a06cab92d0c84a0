"""The scoring and timing that several benchmarks share."""
