"""The page model: a graph network that gives each line its role, and links the lines of a block."""
