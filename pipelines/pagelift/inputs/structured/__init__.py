"""What the readers of Office files, web pages, books and mail share. These files state their own structure."""
