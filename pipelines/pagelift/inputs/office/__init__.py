"""Word, PowerPoint and their like, which LibreOffice sets as a PDF; and EPUB, which MuPDF does."""
