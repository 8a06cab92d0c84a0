"""Arrays in, arrays out. These modules are the only importers of an inference runtime."""
