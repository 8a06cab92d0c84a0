"""Read what the text layer lacks from the page's pixels."""
