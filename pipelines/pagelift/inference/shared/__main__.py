"""Where the engine process starts."""

from pagelift.system.processes import Parent

if __name__ == "__main__":
    parent = Parent()
    from pagelift.inference.shared.server import serve

    serve(parent)
