"""Finish a document from its extracted pages: running headers, heading levels and joins. No models, no pixels."""
