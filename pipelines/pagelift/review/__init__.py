"""Estimate the confidence of blocks and pages, and warn of likely errors."""
