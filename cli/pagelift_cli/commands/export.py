"""The `export` command."""

from __future__ import annotations

from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.config.values import show_pages
from pagelift.records.text.joining import counted
from pagelift.store.export import export
from pagelift.store.original import file_pool
from pagelift_cli import display
from pagelift_cli.commands.parse import known_formats
from pagelift_cli.signals import stop_on_signals


def run_export(settings: Settings, folder: Path, formats: str, password: str | None) -> int:
    """Returns the exit status."""
    names, documents, pages, failed = known_formats(formats), 0, 0, False
    stop_on_signals()
    with file_pool(settings.limits, display.is_verbose()) as pool:
        for done in export(folder, names, settings, pool, password):
            documents, pages = documents + bool(done.pages), pages + done.pages
            failed = failed or bool(done.errors or done.unwritten or done.invalid)
            for problem in done.invalid:
                display.error(problem, one_line=True)
            for problem in done.unwritten:
                display.error(f"{folder / done.name}: {problem}", one_line=True)
            for reason in dict.fromkeys(done.errors.values()):
                numbers = [number for number in done.errors if done.errors[number] == reason]
                place = f"{'pages' if numbers[1:] else 'page'} {show_pages(numbers)}"
                display.error(f"{folder / done.name}, {place}: {reason}", one_line=True)
    display.say(
        f"Wrote {', '.join(sorted(names))} for {counted(pages, 'page')} of {counted(documents, 'document')}"
        + (", but for the errors above." if failed else ".")
    )
    return int(failed)
