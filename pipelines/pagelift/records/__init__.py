"""What is read from a page and what is written of it, and the errors."""
