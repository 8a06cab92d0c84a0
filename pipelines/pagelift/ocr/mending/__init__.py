"""Read again where the detector has drawn a line's box wrongly, or has left something out."""
