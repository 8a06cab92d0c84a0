"""Take named values and line items from a parsed document, by their labels."""
