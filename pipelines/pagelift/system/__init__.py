"""Child processes, files and their permissions."""
