"""Office files: the words that their output holds, and how the time grows with their size."""
