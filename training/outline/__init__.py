"""Real documents with their outlines, from which the document model learns."""
