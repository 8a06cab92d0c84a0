"""A PDF page's own text: from its drawing commands to lines of words."""
