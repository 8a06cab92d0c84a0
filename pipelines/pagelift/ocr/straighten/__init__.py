"""The stages that turn a scan upright, undo its skew, and unwarp it."""
