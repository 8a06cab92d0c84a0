"""Edits to ONNX graphs, made in memory as a graph is loaded. A graph without an edit's pattern stays as it is."""
