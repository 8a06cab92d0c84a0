"""Search a document's chunks, and read one part of it. No model runs."""
