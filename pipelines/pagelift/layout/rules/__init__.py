"""The few rules that change blocks after the decoder. docs/layout.md gives what each of them gains."""
