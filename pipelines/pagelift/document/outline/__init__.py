"""The document model: which blocks are headings, and at which level, in the light of the other pages."""
