"""Write the reference of flags from the commands' own help: python -m tools.flags > docs/flags.md"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from typer.main import get_command

from pagelift_cli.app import app
from pagelift_cli.help import Row, row_of

_OPENING = """# Flags

To see a command's flags with examples, run `pagelift COMMAND --help`. This page is generated from that help.
"""


def reference() -> str:
    """Return the page. A flag that more than two commands share is described once, at the end."""
    commands = dict(_commands("pagelift", get_command(app)))
    rows = {name: [_row(p) for p in command.params if not p.hidden] for name, command in commands.items()}
    pipeline = rows["pagelift config"]
    uses = Counter(row for own in rows.values() for row in own if row not in pipeline)
    shared = [row for row, count in uses.items() if count > 2 and row.usage.startswith("-")]
    parts = [_OPENING]
    for name, own in rows.items():
        summary = commands[name].help.splitlines()[0]
        others = [f"`{row.usage.split()[0].rstrip(',')}`" for row in own if row in shared]
        if set(pipeline) <= set(own):
            others.append("the [pipeline flags](#pipeline-flags)")
        if others:
            summary += f" Takes {', '.join(others)}."
        parts += [f"## {name}\n", f"{summary}\n", _table(row for row in own if row not in shared + pipeline)]
    parts += ["## Shared flags\n", _table(shared), "## Pipeline flags\n", _table(pipeline)]
    return "\n".join(filter(None, parts))


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {inner_name}", inner)


def _row(parameter: Any) -> Row:
    return Row(*(text.replace("|", "\\|") for text in row_of(parameter)))


def _table(rows: Iterable[Row]) -> str:
    body = "".join(f"| `{row.usage}` | {row.meaning} |\n" for row in rows)
    return f"| Flag | Meaning |\n|---|---|\n{body}" if body else ""


if __name__ == "__main__":
    print(reference(), end="")
