"""The output folder: stored pages, manifests, corrections and export."""
