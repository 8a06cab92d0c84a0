"""The commands and their help. Their work is imported only when one runs, so that help is instant."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from pagelift import __version__
from pagelift.runtime import DEFAULT_TIMEOUT
from pagelift.writers.formats import FORMATS
from pagelift_cli.options import (
    AsJson,
    ChunkSize,
    Comments,
    KeepHeaders,
    PageMarks,
    PageTimeout,
    Password,
    Workers,
    with_output_flags,
    with_pipeline,
)

if TYPE_CHECKING:
    from pagelift.config.settings import Settings

_FORMATS = f"Any of {', '.join(FORMATS)}."
_STYLE = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
app = typer.Typer(
    rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True, context_settings=_STYLE
)
models = typer.Typer(
    rich_markup_mode=None, no_args_is_help=True, help="List models, or download them ahead of time."
)
app.add_typer(models, name="models")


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

    \b
    Exit status: 0 all parsed; 1 some input or page failed; 2 bad usage or config;
    3 a model, backend or device is unavailable; 129, 130 or 143 stopped by a signal.
    """


@app.command()
@with_pipeline
def parse(
    settings: "Settings",
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Write files here, not to standard output."),
    ] = None,
    formats: Annotated[
        str | None,
        typer.Option(
            "-f",
            "--format",
            metavar="LIST",
            help=f"{_FORMATS}  [default: md; with -o json,md]",
        ),
    ] = None,
    pages: Annotated[
        str | None, typer.Option(metavar="LIST", help="Pages to parse, such as 1-3,7,10-.")
    ] = None,
    password: Password = None,
    keep_headers: KeepHeaders = False,
    page_marks: PageMarks = False,
    comments: Comments = False,
    chunk_size: ChunkSize = None,
    files_from: Annotated[
        str | None, typer.Option(metavar="FILE|-", help="Read input paths, one per line or NUL-separated.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What to call a piped document.  [default: stdin]"),
    ] = None,
    workers: Workers = None,
    page_timeout: PageTimeout = DEFAULT_TIMEOUT,
    force: Annotated[bool, typer.Option("--force", help="Parse finished pages again.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster; `local` starts one here.")
    ] = None,
) -> None:
    """Parse documents. With -o, running the command again resumes.

    \b
    Examples:
      pagelift parse papers/ -o out
      pagelift parse scan.png > scan.md
      pagelift parse report.pdf --pages 1-3 -f json | jq -r '.blocks[].text'
      pagelift parse papers/ -f chunks > chunks.jsonl
      pagelift parse scans/ -o out -f pdf,docx,xlsx
    """
    from pagelift_cli.commands.parse import ParseOptions, run_parse

    output_flags = {
        "keep_headers": keep_headers,
        "page_marks": page_marks,
        "comments": comments,
        "chunk_size": chunk_size,
    }
    options = ParseOptions(
        inputs=inputs or [],
        output=output,
        formats=formats,
        pages=pages,
        password=password,
        files_from=files_from,
        name=name,
        output_flags=frozenset(key for key, value in output_flags.items() if value),
        workers=workers,
        page_timeout=page_timeout,
        force=force,
        cluster=cluster,
    )
    raise typer.Exit(run_parse(with_output_flags(settings, **output_flags), options))


@app.command()
@with_pipeline
def export(
    settings: "Settings",
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote.")],
    formats: Annotated[str, typer.Option("-f", "--format", metavar="LIST", help=_FORMATS)],
    keep_headers: KeepHeaders = False,
    page_marks: PageMarks = False,
    comments: Comments = False,
    chunk_size: ChunkSize = None,
    password: Annotated[
        str | None,
        typer.Option(
            envvar="PAGELIFT_PASSWORD", metavar="TEXT", help="For pdf, html and overlay from encrypted PDFs."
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


@app.command()
@with_pipeline
def review(
    settings: "Settings",
    folder: Annotated[Path, typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote.")],
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, metavar="N", help="How many pages to list.")
    ] = 20,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also show each page beside its picture, in this file."),
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(envvar="PAGELIFT_PASSWORD", metavar="TEXT", help="For --html from encrypted PDFs."),
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DOC[:PAGE]...", help="Mark these documents or pages as checked, and list nothing."
        ),
    ] = None,
    more_accepted: Annotated[list[str] | None, typer.Argument(metavar="", hidden=True)] = None,
) -> None:
    """List an output folder's pages to review, the least confident first, with the reasons. No model runs.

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


Stored = Annotated[
    Path,
    typer.Argument(metavar="OUT", help="A folder that `parse -o` wrote, or one document's folder in it."),
]
JsonLines = Annotated[bool, typer.Option("--json", help="Print one JSON object on each line.")]


@app.command()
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


class _SearchCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Take a word such as -40 for part of the query, and also one such as --force if it follows OUT."""
        own = re.compile(r"--|-h|--help|--json|-n\d*|--count(=.*)?")
        words = [
            f" {word}" if re.match("-." if at == 1 else "-[^-]", word) and not own.fullmatch(word) else word
            for at, word in enumerate(args)
        ]
        return super().parse_args(ctx, words)


@app.command(cls=_SearchCommand)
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


@app.command()
def read(
    folder: Annotated[Path, typer.Argument(metavar="OUT/DOC", help="One document's folder.")],
    section: Annotated[
        str | None,
        typer.Option(metavar="ID", help="An id from `outline` or `search`, or a heading's number or text."),
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="LIST", help="Pages, such as 3-5,9.")] = None,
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


@app.command()
def extract(
    folder: Stored,
    fields: Annotated[
        str, typer.Option(metavar="invoice|FILE.yaml", help="The built-in invoice fields, or your own.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="A .csv, .xlsx or .jsonl file. Default: print CSV."
        ),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        typer.Option(help="How to read 03/04/2026 where the document's other dates don't show it."),
    ] = None,
) -> None:
    """Extract fields and line items from parsed documents, such as invoices.

    \b
    Examples:
      pagelift extract out --fields invoice -o invoices.xlsx
      pagelift extract out --fields orders.yaml -o orders.csv
    """
    from pagelift_cli.commands.extract import run_extract

    raise typer.Exit(run_extract(folder, fields, output, date_order))


@app.command()
@with_pipeline
def mcp(
    settings: "Settings",
    roots: Annotated[
        list[Path], typer.Option("--root", metavar="DIR", help="A folder that may be read. Repeatable.")
    ],
    more_roots: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...", help="More roots.")] = None,
    office: Annotated[
        bool,
        typer.Option("--office", help="Run LibreOffice on files that need it, such as DOC, RTF and ODT."),
    ] = False,
    password: Password = None,
    workers: Workers = None,
    page_timeout: PageTimeout = DEFAULT_TIMEOUT,
) -> None:
    """Run an MCP server for agents, over stdio. Needs the `mcp` extra.

    \b
    Example:
      pagelift mcp --root ~/manuals ~/invoices
    """
    from pagelift_cli.commands.mcp import run_mcp

    run_mcp(settings, [*roots, *(more_roots or [])], office, workers, page_timeout, password)


@app.command()
@with_pipeline
def config(settings: "Settings") -> None:
    """Print the effective settings as YAML, for use with --config.

    \b
    Example:
      pagelift config -c paddle --backend det=openvino > pipeline.yaml
    """
    from pagelift.config.load import dump_settings

    sys.stdout.buffer.write(dump_settings(settings).encode())


@models.command("list")
@with_pipeline
def list_models(settings: "Settings", as_json: AsJson = False) -> None:
    """Show each stage's model, and whether it is on this machine."""
    from pagelift_cli.commands.models import show_models

    show_models(settings, as_json)


@models.command()
@with_pipeline
def pull(
    settings: "Settings",
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Models to download.  [default: the pipeline's]"),
    ] = None,
) -> None:
    """Download official models from huggingface.co, or from the mirror in HF_ENDPOINT.

    \b
    Examples:
      pagelift models pull
      pagelift models pull --lang ko
      pagelift models pull PP-OCRv6_medium_rec
    """
    from pagelift_cli.commands.models import pull_models

    pull_models(settings, names or [])


@app.command()
@with_pipeline
def warmup(settings: "Settings") -> None:
    """Download the models, and build and cache their engines.

    \b
    Example:
      pagelift warmup --backend tensorrt --precision rec=fp16
    """
    from pagelift_cli.commands.warmup import warm_up

    warm_up(settings)


@app.command()
@with_pipeline
def doctor(settings: "Settings", as_json: AsJson = False) -> None:
    """Check devices, backends and models, and suggest fixes."""
    from pagelift_cli.commands.doctor import show_doctor

    show_doctor(settings, as_json)


@app.command()
def install(
    extras: Annotated[list[str], typer.Argument(metavar="EXTRA...", help="Such as gpu, serve, vlm or ray.")],
    index: Annotated[
        str | None, typer.Option(metavar="URL", help="An extra package index, as for paddle-gpu.")
    ] = None,
) -> None:
    """Install optional features, such as GPU support or the server."""
    from pagelift_cli import display
    from pagelift_cli.commands.install import install_extras

    display.start(quiet=False, verbose=False)
    install_extras(extras, index)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a page."""
    import json

    from pagelift.records.page import Page

    print(
        json.dumps(
            {"$schema": "https://json-schema.org/draft/2020-12/schema", **Page.model_json_schema()}, indent=2
        )
    )


@app.command()
@with_pipeline
def serve(
    settings: "Settings",
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 picks a free one.")
    ] = 8080,
    token: Annotated[
        str | None, typer.Option(envvar="PAGELIFT_TOKEN", metavar="TEXT", help="Require this bearer token.")
    ] = None,
    max_upload: Annotated[str, typer.Option(metavar="SIZE", help="Maximum upload size.")] = "100MB",
    max_pages: Annotated[int, typer.Option(min=1, metavar="N", help="Maximum pages per request.")] = 200,
    max_queue: Annotated[
        int, typer.Option(min=0, metavar="N", help="Requests that may wait for a worker.")
    ] = 16,
    office: Annotated[
        bool,
        typer.Option("--office", help="Run LibreOffice on uploads that need it, such as DOC, RTF and ODT."),
    ] = False,
    keep_headers: KeepHeaders = False,
    page_marks: PageMarks = False,
    comments: Comments = False,
    chunk_size: ChunkSize = None,
    workers: Workers = None,
    page_timeout: PageTimeout = DEFAULT_TIMEOUT,
) -> None:
    """Run an HTTP server that parses uploads. Needs the `serve` extra.

    \b
    Example:
      pagelift serve --port 8080 &
      curl -F file=@scan.png 'http://127.0.0.1:8080/parse?format=md'
    """
    from pagelift_cli.commands.serve import ServeOptions, run_server

    options = ServeOptions(
        host=host,
        port=port,
        token=token,
        max_upload=max_upload,
        max_pages=max_pages,
        max_queue=max_queue,
        office=office,
        workers=workers,
        page_timeout=page_timeout,
    )
    settings = with_output_flags(
        settings, keep_headers=keep_headers, page_marks=page_marks, comments=comments, chunk_size=chunk_size
    )
    run_server(settings, options)
