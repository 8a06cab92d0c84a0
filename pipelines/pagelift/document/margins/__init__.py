"""Find what stands around the body of a page: running headers and footers, footnotes and logos."""
