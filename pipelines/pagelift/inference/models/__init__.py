"""From a model's name to a folder: `--models-dir`, the caches and the hub."""
