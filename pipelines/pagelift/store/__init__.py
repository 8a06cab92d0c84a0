"""The output folder: stored pages, receipts, corrections and export."""
