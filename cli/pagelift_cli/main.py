"""The program's start and end. It imports little, so that the first worker can start before Typer loads."""

import gc
import os
import signal
import sys

from pagelift import PageliftError
from pagelift.system.launch import launch_worker_ahead, tune_this_process
from pagelift_cli.streams import prepare_streams

# Those that take no subcommand. A test holds this to the commands themselves.
COMMANDS = frozenset(
    (
        "parse",
        "export",
        "extract",
        "review",
        "config",
        "warmup",
        "doctor",
        "install",
        "schema",
        "outline",
        "search",
        "read",
        "mcp",
        "serve",
    )
)


def _lacks_its_command(words: list[str]) -> bool:
    """Whether the arguments name an input and no command, as in `pagelift scan.png`."""
    if not words or words[0] in {*COMMANDS, "models", "-h", "--help", "--version"}:
        return False
    if words[0].startswith("-") and words[0] != "-":
        return COMMANDS.isdisjoint(words) and any(map(os.path.lexists, words))
    return words[0] == "-" or os.path.lexists(words[0]) or "." in words[0] or os.sep in words[0]


def run() -> None:
    """The console script."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs deaf to it
    prepare_streams()
    tune_this_process()
    if sys.argv[1:2] == ["help"] and not os.path.lexists("help"):
        sys.argv[1:] = [*sys.argv[2:], "--help"]
    if _lacks_its_command(sys.argv[1:]):
        sys.argv.insert(1, "parse")
    words = set(sys.argv[2:])
    if sys.argv[1:2] == ["parse"] and not words & {"-h", "--help", "--cluster"}:
        launch_worker_ahead(verbose=bool(words & {"-v", "--verbose"}))
        gc.disable()  # until `run_parse` has its libraries
    try:
        from pagelift_cli.app import app

        app(prog_name="pagelift")
    except PageliftError as error:
        from pagelift_cli import display

        display.error(str(error))
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # or Python searches every object for cycles on its way out
