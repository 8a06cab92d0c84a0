"""The data types of a page, from extraction to output, and the errors."""
