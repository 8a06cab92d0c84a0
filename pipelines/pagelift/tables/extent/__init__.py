"""Where a page's tables are."""
