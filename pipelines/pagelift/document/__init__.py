"""Finish a document from its extracted pages: running headers, heading levels and joins.

Nothing here uses page images or an inference backend.
"""
