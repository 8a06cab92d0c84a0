"""Check the text layer against OCR of the rendered page."""
