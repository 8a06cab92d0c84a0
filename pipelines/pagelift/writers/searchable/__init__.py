"""Make a searchable PDF: the input as it is, with invisible text where OCR ran. This runs in a worker."""
