"""The few heuristics that change blocks after the decoder. docs/architecture.md gives what each of them gains."""
