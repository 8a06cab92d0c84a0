"""Join the blocks that the end of a column or a page has cut in two."""
