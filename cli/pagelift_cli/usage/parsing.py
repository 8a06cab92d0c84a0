"""The commands that parse: `parse`, `serve` and `mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagelift.runtime import DEFAULT_TIMEOUT
from pagelift_cli.options import (
    FORMATS_HELP,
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


@with_pipeline
def parse(
    settings: "Settings",
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Files, folders, or - for standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Write files to this output folder, not to standard output."
        ),
    ] = None,
    formats: Annotated[
        str | None,
        typer.Option(
            "-f",
            "--format",
            metavar="LIST",
            help=f"{FORMATS_HELP} [default: md; with -o json,md]",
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
        str | None,
        typer.Option(
            metavar="FILE|-", help="Read input paths from this file, one per line or NUL-separated."
        ),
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
    """Parse documents. With -o, a rerun resumes where it stopped.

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


@with_pipeline
def mcp(
    settings: "Settings",
    roots: Annotated[
        list[Path], typer.Option("--root", metavar="DIR", help="A folder that may be read. Repeatable.")
    ],
    more_roots: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="More folders that may be read.")
    ] = None,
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
