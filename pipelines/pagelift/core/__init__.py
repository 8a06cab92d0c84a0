"""What every other package builds on: geometry, records, errors and child processes."""
