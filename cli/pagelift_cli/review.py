"""The `review` command."""

from __future__ import annotations

from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.store.original import file_pool
from pagelift.store.review import least_confident, write_html
from pagelift_cli import display
from pagelift_cli.signals import stop_on_signals
from pagelift_cli.tables import print_table


def run_review(settings: Settings, folder: Path, count: int, html: Path | None, password: str | None) -> None:
    pages = least_confident(folder, count)
    rows = [["CONFIDENCE", "DOCUMENT", "PAGE", "REASONS"]]
    for page in pages:
        confidence = "-" if page.confidence is None else f"{page.confidence:.2f}"
        rows.append([confidence, page.source, str(page.number), page.reasons[0]])
        rows += [["", "", "", reason] for reason in page.reasons[1:]]
    if pages:
        print_table(rows)
    else:
        display.say("No page gives reason for doubt.")
    if html:
        stop_on_signals()
        with file_pool(settings.limits, display.is_verbose()) as pool:
            write_html(folder, pages, html, pool, password)
        display.say(f"Wrote {html}.")
