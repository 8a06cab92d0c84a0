"""The models' pre- and post-processing, over a backend."""
