"""Excel workbooks. A sheet is a page."""
