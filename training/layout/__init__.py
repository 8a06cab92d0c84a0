"""Examples for the page model and the order network. See docs/training.md."""
