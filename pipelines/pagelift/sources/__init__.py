"""Find inputs, open PDFs and images, and read and judge text layers."""
