"""Code shared by the readers of structured files: Office files, web pages, books and mail."""
