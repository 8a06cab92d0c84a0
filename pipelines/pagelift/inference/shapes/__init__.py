"""The input sizes at which models run."""
