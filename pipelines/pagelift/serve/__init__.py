"""The pipeline behind HTTP. Needs the `serve` extra, and nothing else imports it."""
