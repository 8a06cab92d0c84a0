"""Check a table by its own arithmetic: totals, running balances, and quantity × price = amount."""
