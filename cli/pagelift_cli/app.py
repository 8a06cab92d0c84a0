"""The list of commands, and the help of `pagelift` itself."""

from collections.abc import Callable
from typing import Annotated

import typer

from pagelift import __version__
from pagelift_cli.help import Command, Group
from pagelift_cli.usage import parsing, results, setup

_SETUP = "Setup"
_SECTIONS: dict[str, list[Callable[..., None]]] = {
    "Parse": [parsing.parse, parsing.serve, parsing.mcp],
    "Use an output folder": [
        results.export,
        results.review,
        results.outline,
        results.search,
        results.read,
        results.extract,
    ],
    _SETUP: [setup.doctor, setup.install, setup.warmup, setup.config, setup.schema],
}
_STYLE = {"help_option_names": ["-h", "--help"], "max_content_width": 110}

app = typer.Typer(
    cls=Group,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings=_STYLE,
)
for section, commands in _SECTIONS.items():
    for command in commands:
        app.command(
            cls=results.SearchCommand if command is results.search else Command, rich_help_panel=section
        )(command)

models = typer.Typer(
    cls=Group,
    rich_markup_mode=None,
    no_args_is_help=True,
    help="List models, or download them ahead of time.",
)
models.command("list", cls=Command)(setup.list_models)
models.command(cls=Command)(setup.pull)
app.add_typer(models, name="models", rich_help_panel=_SETUP)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pagelift {__version__}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Parse PDFs, images, Office files, web pages and e-mail into JSON, Markdown and more.

    \b
    Examples:
      pagelift scan.png                 (short for: pagelift parse scan.png)
      pagelift parse papers/ -o out
      pagelift parse report.pdf -f json | jq -r '.blocks[].text'
      pagelift parse --help             (each command has its own help)

    \b
    Exit status: 0 success; 1 some input or page failed; 2 bad usage or config;
    3 a model, backend or device is unavailable; 129, 130 or 143 stopped by a signal.
    """
