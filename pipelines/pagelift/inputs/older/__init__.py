"""DOC, PPT, RTF and OpenDocument, which LibreOffice converts to DOCX, PPTX or XLSX."""
