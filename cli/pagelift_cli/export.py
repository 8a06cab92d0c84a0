"""The `export` command."""

from __future__ import annotations

from pathlib import Path

from pagelift.batch.export import export
from pagelift.batch.original import file_pool
from pagelift.config.settings import Settings
from pagelift.core.text import counted
from pagelift_cli import display
from pagelift_cli.parse import known_formats
from pagelift_cli.signals import stop_on_signals


def run_export(settings: Settings, folder: Path, formats: str, password: str | None) -> int:
    """Returns the exit status."""
    names, documents, pages, failed = known_formats(formats), 0, 0, False
    stop_on_signals()
    with file_pool(settings.limits, display.is_verbose()) as pool:
        for done in export(folder, names, settings.output, pool, password):
            documents, pages = documents + 1, pages + done.pages
            failed = failed or bool(done.errors or done.unwritten)
            for problem in done.unwritten:
                display.error(f"{folder / done.name}: {problem}", one_line=True)
            for number, reason in done.errors.items():
                display.error(f"{folder / done.name}, page {number}: {reason}", one_line=True)
    display.say(
        f"Wrote {', '.join(sorted(names))} for {counted(pages, 'page')} of {counted(documents, 'document')}"
        + (", but for the errors above." if failed else ".")
    )
    return int(failed)
