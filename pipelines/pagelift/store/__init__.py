"""The output folder: stored pages, receipts, resuming and export."""
