"""The rules that group lines into blocks and give each its type."""
