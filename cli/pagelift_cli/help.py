"""Lay out `--help` in sections. Typer's own layout shows Python types, and cuts long summaries short."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from typer.core import TyperCommand, TyperGroup


class Row(NamedTuple):
    usage: str
    meaning: str


def row_of(parameter: Any) -> Row:
    """Describe an argument or a flag."""
    flags = ", ".join(flag for flag in sorted(parameter.opts, key=len) if flag.startswith("-"))
    meaning = " ".join((parameter.help or "").split())
    if parameter.default and parameter.show_default:
        meaning += f" [default: {str(parameter.default).removesuffix('.0')}]"
    if parameter.envvar:
        meaning += f" [env: {parameter.envvar}]"
    if parameter.required and flags:
        meaning += " [required]"
    return Row(f"{flags} {parameter.metavar or ''}".strip(), meaning)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _write_sections(formatter: Any, rows: Iterable[tuple[str, Row]]) -> None:
    sections = defaultdict(list)
    for title, row in rows:
        sections[title].append(row)
    for title, own in sections.items():
        with formatter.section(title):
            formatter.write_dl(own)


def _section_of(item: Any, usual: str) -> str:
    title = getattr(item, "rich_help_panel", None)
    return title if isinstance(title, str) else usual


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(row_of(one).usage for one in self._shown(ctx) if _is_argument(one))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        shown = sorted(self._shown(ctx), key=_is_argument, reverse=True)
        _write_sections(
            formatter,
            (
                (_section_of(one, "Arguments" if _is_argument(one) else "Options"), row_of(one))
                for one in shown
            ),
        )

    def _shown(self, ctx: Any) -> list[Any]:
        return [one for one in self.get_params(ctx) if not getattr(one, "hidden", False)]


class Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        _write_sections(
            formatter,
            (
                (_section_of(command, "Commands"), Row(name, (command.help or "").partition("\n")[0]))
                for name, command in self.commands.items()
            ),
        )
