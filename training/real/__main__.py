"""Gather the real documents, pick pages to label, and store their labels. docs/training.md describes a round."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from training.outline.documents import outlined_documents
from training.real.corrections import corrected
from training.real.picking import pick, pick_validation
from training.real.sheets import read_sheet, write_sheet
from training.real.sources import GITHUB, gather
from training.real.tagged import tagged_sources
from training.real.truth import RealPage, real_pages, write_round
from training.real.validation import BUSINESS_PAGES, CALIBRATION_PAGES, validation_pages

_PAGE_START = re.compile(r"^== *(\w+) *$", re.MULTILINE)


def _gather(options: argparse.Namespace) -> None:
    sources = [page.source for page in real_pages()] + [page.source for page in validation_pages()]
    sources += [
        page.source for file in (BUSINESS_PAGES, CALIBRATION_PAGES) for page in validation_pages(file)
    ]
    sources += [document.source for document in outlined_documents()]
    gather(dict.fromkeys(sources + tagged_sources()), options.documents, options.remote)


def _pick(options: argparse.Namespace) -> None:
    options.sheets.mkdir(parents=True)
    with ProcessPoolExecutor() as pool:
        if options.candidates:
            pages = pick(
                options.work, options.documents, options.candidates, options.count, options.depth, pool
            )
        else:
            pages = pick_validation(options.work, options.documents)
        names = [f"{number:04}" for number in range(1, len(pages) + 1)]
        list(pool.map(partial(write_sheet, options.documents, options.sheets), names, pages))
    print(f"{len(pages)} sheets are in {options.sheets}")


def _corrections(files: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield each sheet's file with its corrections."""
    for file in files:
        _, *parts = _PAGE_START.split(file.read_text(encoding="utf-8"))
        for name, corrections in zip(parts[::2], parts[1::2], strict=True):
            if not corrections.strip().startswith("skip"):
                yield file.with_name(f"{name}.json"), corrections


def _store(options: argparse.Namespace) -> None:
    pages, errors = {}, []
    for sheet, corrections in _corrections(options.corrections):
        source, number, proposed = read_sheet(sheet)
        try:
            blocks, pictures = corrected(proposed, corrections)
            pages[sheet] = RealPage(source, number, blocks, pictures=pictures)
        except ValueError as error:
            errors.append(f"{sheet.stem}: {error}")
    if errors:
        raise SystemExit("\n".join(errors))
    if options.into:
        write_round(options.into, pages.values())
    print(f"{len(pages)} pages are labelled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("gather", help="fetch every labelled document from its repository")
    command.set_defaults(run=_gather)
    command.add_argument("documents", type=Path, help="the folder to fill")
    command.add_argument("--remote", default=GITHUB, help="a repository's address, with {owner} and {name}")

    command = commands.add_parser("pick", help="write a sheet for each page that is to be labelled")
    command.set_defaults(run=_pick)
    command.add_argument("work", type=Path, help="training's folder, which caches the pages' lines")
    command.add_argument("documents", type=Path)
    command.add_argument("sheets", type=Path, help="a new folder")
    command.add_argument(
        "--candidates", type=Path, help="the documents to pick from; without it, the validation pages"
    )
    command.add_argument("--count", type=int, default=1000)
    command.add_argument("--depth", type=int, default=1, help="how many pages of each document to look at")

    command = commands.add_parser("store", help="check corrections, and write the labels")
    command.set_defaults(run=_store)
    command.add_argument("corrections", nargs="+", type=Path, help="files in the folder of their sheets")
    command.add_argument(
        "--into", type=Path, help="the round's file; without it, the corrections are only checked"
    )
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
