"""Pick real tables to label, store their labels, and score the grids on them. See docs/training.md."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from benchmarks import sums
from pagelift.tables.sums.stage import texts_of
from training.evaluate.corpora import score_corpus
from training.real.validation import BUSINESS_PAGES, validation_pages, write_sets
from training.tables.corrections import corrected
from training.tables.picking import found_tables, pick
from training.tables.real import marked_tables, split_by_maker
from training.tables.scoring import score_of, summary
from training.tables.sheets import listing, read_sheet, write_sheet
from training.tables.tagged import tagged_tables
from training.tables.truth import write_round

_SHEET_START = re.compile(r"^== *(\w+) *$", re.MULTILINE)


def _pick(options: argparse.Namespace) -> None:
    options.sheets.mkdir(parents=True)
    drafts = pick(options.work, options.documents, options.candidates, options.count, options.validation)
    for number, draft in enumerate(drafts, 1):
        write_sheet(options.documents, options.sheets, f"{number:04}", draft)
    print(f"{len(drafts)} sheets are in {options.sheets}")


def _store(options: argparse.Namespace) -> None:
    tables, errors = {}, []
    for file in options.corrections:
        _, *parts = _SHEET_START.split(file.read_text(encoding="utf-8"))
        for name, corrections in zip(parts[::2], parts[1::2], strict=True):
            if corrections.strip().startswith("skip"):
                continue
            try:
                draft = corrected(read_sheet(file.with_name(f"{name}.pickle")), corrections)
            except ValueError as error:
                errors.append(f"{name}: {error}")
                continue
            tables[file.parent, name] = draft.table()
            if name in options.show:
                print(f"== {name}\n{listing(draft)}")
    if errors:
        raise SystemExit("\n".join(errors))
    if options.into:
        write_round(options.into, tables.values())
    print(f"{len(tables)} tables are labelled")


def _tagged(options: argparse.Namespace) -> None:
    options.into.unlink(missing_ok=True)  # or its tables would count as labelled already
    write_round(options.into, tables := list(tagged_tables(options.work, options.documents)))
    print(f"{len(tables)} tables are labelled")


def _score(options: argparse.Namespace) -> None:
    tables = marked_tables(options.work, options.documents, split_by_maker()[1])
    print(summary([score_of(own, table.box) for table, own in tables]))


def _business(options: argparse.Namespace) -> None:
    pages = [*validation_pages(BUSINESS_PAGES)]
    repositories = {page.source.repository for page in pages}
    pages += [page for page in validation_pages() if page.source.repository in repositories]
    write_sets(options.documents, options.work / "business", options.work / "business-scanned", pages)
    print(f"business: {score_corpus(options.work / 'business')}")


def _sums(options: argparse.Namespace) -> None:
    for name, for_validation in (("Training", False), ("Held-out", True)):
        grids = (found.grid for *_, found in found_tables(options.work, options.documents, for_validation))
        print(f"{name} makers: {sums.measure((texts_of(grid.cells), grid.header_rows) for grid in grids)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    folders = argparse.ArgumentParser(add_help=False)
    folders.add_argument("work", type=Path, help="training's folder, which caches the pages' lines")
    folders.add_argument("documents", type=Path, help="the folder into which the documents were gathered")

    command = commands.add_parser("pick", parents=[folders], help="write a sheet for each table to label")
    command.set_defaults(run=_pick)
    command.add_argument("sheets", type=Path, help="a new folder")
    command.add_argument("--candidates", type=Path, required=True, help="the documents with their makers")
    command.add_argument("--count", type=int, default=500)
    command.add_argument("--validation", action="store_true", help="pick from the held-out makers")

    command = commands.add_parser("store", help="check corrections, and write the labels")
    command.set_defaults(run=_store)
    command.add_argument("corrections", nargs="+", type=Path, help="files in the folder of their sheets")
    command.add_argument("--into", type=Path, help="the round's file; without it, nothing is written")
    command.add_argument("--show", nargs="+", default=[], help="list these sheets as they were corrected")

    command = commands.add_parser("tagged", parents=[folders], help="take labels from the tags of PDFs")
    command.set_defaults(run=_tagged)
    command.add_argument("--into", type=Path, required=True, help="the file of these labels")

    command = commands.add_parser("score", parents=[folders], help="score the grids of the held-out tables")
    command.set_defaults(run=_score)
    command = commands.add_parser("business", parents=[folders], help="score pages of orders and invoices")
    command.set_defaults(run=_business)
    command = commands.add_parser(
        "sums", parents=[folders], help="measure the arithmetic check on all tables"
    )
    command.set_defaults(run=_sums)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
