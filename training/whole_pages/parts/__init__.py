"""The parts of a generated page, such as text, lists, tables and pictures."""
