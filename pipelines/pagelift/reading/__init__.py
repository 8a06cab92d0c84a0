"""From a source page to a Sheet: its lines and marks, upright, by text layer or by OCR."""
