"""A user's edit to a page's JSON: checking it, and updating the values that follow from it."""
