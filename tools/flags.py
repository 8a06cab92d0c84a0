"""Write the reference of flags from the commands' own help: python -m tools.flags > docs/flags.md"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from pagelift_cli.commands import app

_OPENING = """# Flags

This page is made from the commands' own help, by `python -m tools.flags`.
[Configuration](configuration.md) says how flags, the environment and YAML add up.
"""


def reference() -> str:
    commands = dict(_commands("pagelift", get_command(app)))
    shared = [_row(parameter) for parameter in commands["pagelift config"].params]
    parts = [_OPENING]
    for name, command in commands.items():
        rows = list(map(_row, command.params))
        summary = command.help.splitlines()[0]
        if set(shared) <= set(rows):
            summary += " It takes the [pipeline's flags](#the-pipelines-flags)."
        parts += [f"## {name}\n", f"{summary}\n", _table([row for row in rows if row not in shared])]
    return "\n".join(filter(None, [*parts, "## The pipeline's flags\n", _table(shared)]))


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {inner_name}", inner)


def _row(parameter: Any) -> str:
    flags = ", ".join(flag for flag in parameter.opts if flag.startswith("-"))
    usage = f"{flags} {parameter.metavar or ''}".strip()
    meaning = " ".join((parameter.help or "").split())
    if parameter.default and getattr(parameter, "show_default", False):
        meaning += f" [default: {parameter.default}]"
    if parameter.envvar:
        meaning += f" [env: {parameter.envvar}]"
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{usage}`", meaning)) + " |\n"


def _table(rows: list[str]) -> str:
    return "| Flag | Meaning |\n|---|---|\n" + "".join(rows) if rows else ""


if __name__ == "__main__":
    print(reference(), end="")
