"""Each command's flags and help. Its work is in `commands`, and is imported late so that help is instant."""
