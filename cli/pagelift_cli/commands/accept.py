"""`review --accept`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pagelift.config.values import show_pages
from pagelift.store.accept import accept
from pagelift_cli import display


def run_accept(folder: Path, targets: Sequence[str]) -> None:
    for name, numbers in accept(folder, targets).items():
        if numbers:
            display.say(
                f"{name}: marked {'pages' if numbers[1:] else 'page'} {show_pages(numbers)} as checked."
            )
        else:
            display.say(f"{name}: it has no parsed page to mark.")
