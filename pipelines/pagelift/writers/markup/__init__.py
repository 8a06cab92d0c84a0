"""Pieces of Markdown, HTML and MathML that several formats share."""
