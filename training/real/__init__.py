"""Real pages: where their documents come from, their labels, and the validation set."""
