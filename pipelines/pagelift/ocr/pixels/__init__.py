"""What can be seen of print without a model."""
