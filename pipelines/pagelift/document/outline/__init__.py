"""The document model: which blocks are headings, and at which level, using the nearby pages."""
