"""The commands that work on an output folder."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pagelift_cli.help import Command
from pagelift_cli.options import (
    FORMATS_HELP,
    ChunkSize,
    Comments,
    KeepHeaders,
    PageMarks,
    with_output_flags,
    with_pipeline,
)

if TYPE_CHECKING:
    from pagelift.config.settings import Settings

Stored = Annotated[
    Path,
    typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote, or one document's folder in it."),
]


JsonLines = Annotated[bool, typer.Option("--json", help="Print one JSON object on each line.")]


@with_pipeline
def export(
    settings: "Settings",
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote.")],
    formats: Annotated[
        str,
        typer.Option("-f", "--format", metavar="LIST", help=FORMATS_HELP),
    ],
    keep_headers: KeepHeaders = False,
    page_marks: PageMarks = False,
    comments: Comments = False,
    chunk_size: ChunkSize = None,
    password: Annotated[
        str | None,
        typer.Option(
            envvar="PAGELIFT_PASSWORD",
            metavar="TEXT",
            help="The password of encrypted PDFs, for the pdf, html and overlay formats.",
        ),
    ] = None,
) -> None:
    """Write more formats from an output folder, without parsing again.

    \b
    Examples:
      pagelift export out -f xlsx,docx
      pagelift export out -f chunks --chunk-size 1000
      pagelift export out -f md --keep-headers
    """
    from pagelift_cli.commands.export import run_export

    settings = with_output_flags(
        settings, keep_headers=keep_headers, page_marks=page_marks, comments=comments, chunk_size=chunk_size
    )
    raise typer.Exit(run_export(settings, folder, formats, password))


@with_pipeline
def review(
    settings: "Settings",
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote.")],
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, metavar="N", help="How many pages to list.")
    ] = 20,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Also write an HTML file that shows each result beside the page's image."
        ),
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(
            envvar="PAGELIFT_PASSWORD", metavar="TEXT", help="The password of encrypted PDFs, for --html."
        ),
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DOC[:PAGE]...", help="Mark these documents or pages as checked, and list nothing."
        ),
    ] = None,
    more_accepted: Annotated[list[str] | None, typer.Argument(metavar="", hidden=True)] = None,
) -> None:
    """List the pages that most need checking, with the reasons.

    The least confident come first. No model runs.

    \b
    Examples:
      pagelift review out
      pagelift review out -n 50 --html review.html
      pagelift review out --accept report.pdf:2 invoice.pdf
    """
    if more_accepted and not accept:
        raise typer.BadParameter(
            f"give one folder; to mark {more_accepted[0]} as checked, put --accept before it"
        )
    if accept:
        from pagelift_cli.commands.accept import run_accept

        run_accept(folder, [*accept, *(more_accepted or [])])
        if not html:
            return
    from pagelift_cli.commands.review import run_review

    run_review(settings, folder, count, html, password)


def outline(
    folder: Stored,
    depth: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="List only the top N levels of each document.")
    ] = None,
    as_json: JsonLines = False,
) -> None:
    """List the headings of parsed documents, with their ids and pages.

    \b
    Example:
      pagelift outline out/manual.pdf
    """
    from pagelift_cli.commands.search import run_outline

    raise typer.Exit(run_outline(folder, depth, as_json))


class SearchCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Take a word such as -40 for part of the query, and also one such as --force if it follows OUT."""
        own = re.compile(r"--|-h|--help|--json|-n\d*|--count(=.*)?")
        words = [
            f" {word}" if re.match("-." if at == 1 else "-[^-]", word) and not own.fullmatch(word) else word
            for at, word in enumerate(args)
        ]
        return super().parse_args(ctx, words)


def search(
    folder: Stored,
    query: Annotated[list[str], typer.Argument(metavar="QUERY...", help="Plain words, with no operators.")],
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, metavar="N", help="How many passages to list.")
    ] = 10,
    as_json: JsonLines = False,
) -> None:
    """Search parsed documents by keyword.

    \b
    Examples:
      pagelift search out "replace the fuel filter"
      pagelift search out/manual.pdf torque -n 3 --json
    """
    from pagelift_cli.commands.search import run_search

    raise typer.Exit(run_search(folder, " ".join(query), count, as_json))


def read(
    folder: Annotated[
        Path, typer.Argument(metavar="OUT/DOC", help="One document's folder in an output folder.")
    ],
    section: Annotated[
        str | None,
        typer.Option(metavar="ID", help="An id from `outline` or `search`, or a heading's number or text."),
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="LIST", help="Pages to print, such as 3-5,9.")] = None,
    page_marks: PageMarks = False,
) -> None:
    """Print a section or pages of a parsed document as Markdown.

    \b
    Examples:
      pagelift read out/manual.pdf --section p41-3
      pagelift read out/manual.pdf --pages 3-5
    """
    from pagelift_cli.commands.search import run_read

    run_read(folder, section, pages, page_marks)


def extract(
    folder: Stored,
    fields: Annotated[
        str, typer.Option(metavar="invoice|FILE.yaml", help="The built-in invoice fields, or your own.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="A .csv, .xlsx or .jsonl file. [default: print CSV]"
        ),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        typer.Option(
            metavar="dmy|mdy|ymd",
            help="How to read 03/04/2026 where the document's other dates don't show it.",
        ),
    ] = None,
) -> None:
    """Extract fields and line items, such as those of invoices.

    \b
    Examples:
      pagelift extract out --fields invoice -o invoices.xlsx
      pagelift extract out --fields orders.yaml -o orders.csv
    """
    from pagelift_cli.commands.extract import run_extract

    raise typer.Exit(run_extract(folder, fields, output, date_order))
