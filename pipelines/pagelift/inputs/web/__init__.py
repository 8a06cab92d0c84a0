"""Web pages, and the books and mail that are made of them."""
