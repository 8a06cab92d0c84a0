"""The `review` command."""

from __future__ import annotations

from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.store.original import file_pool
from pagelift.store.review import pages_to_review, write_html
from pagelift_cli import display
from pagelift_cli.signals import stop_on_signals
from pagelift_cli.tables import print_table


def run_review(settings: Settings, folder: Path, count: int, html: Path | None, password: str | None) -> None:
    listed = pages_to_review(folder)
    pages = listed[:count]
    rows = [["CONFIDENCE", "DOCUMENT", "PAGE", "REASONS"]]
    for page in pages:
        confidence = "-" if page.confidence is None else f"{page.confidence:.2f}"
        first, *others = page.reasons
        rows.append([confidence, page.source, str(page.number), first])
        rows += [["", "", "", reason] for reason in others]
    if pages:
        print_table(rows)
    else:
        display.say("No page gives reason for doubt.")
    if len(listed) > count:
        display.say(f"These are {count} of {len(listed)} pages to review; -n {len(listed)} lists them all.")
    if html:
        stop_on_signals()
        with file_pool(settings.limits, display.is_verbose()) as pool:
            write_html(folder, pages, html, pool, password)
        display.say(f"Wrote {html}.")
