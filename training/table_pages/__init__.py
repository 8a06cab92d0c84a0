"""Generate documents whose truth is known, set by real programs."""
