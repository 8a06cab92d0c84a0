"""The `outline`, `search` and `read` commands. A search with a current index imports little."""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Iterable
from pathlib import Path

from pagelift.records.errors import ConfigError
from pagelift.search.index import search
from pagelift.search.listing import hit_line, outline_lines
from pagelift.search.problems import Problem
from pagelift.search.ranking import Query, excerpt
from pagelift.search.snapshot import Snapshot
from pagelift_cli import display

log = logging.getLogger("pagelift")


def run_outline(folder: Path, depth: int | None, as_json: bool) -> int:
    """Returns the exit status."""
    from natsort import natsorted

    from pagelift.search.stored import DocumentReader

    display.start(quiet=False, verbose=False)
    snapshot, problems = Snapshot.of(folder), []
    for source in natsorted(sorted(snapshot.signatures)):
        reader = DocumentReader(snapshot.output, source)
        outline = reader.outline(depth)
        if as_json:
            _write(_json({"source": source, **entry.model_dump()}) for entry in outline)
        else:
            _write(map(display.harmless, outline_lines(source, outline)))
        problems += reader.problems
    return _report(problems)


def run_search(folder: Path, words: str, count: int, as_json: bool) -> int:
    """Returns the exit status."""
    display.start(quiet=False, verbose=False)
    query = Query(words, count)
    hits = search(Snapshot.of(folder), query, _show_progress)
    if as_json:
        _write(hits.chunks)
    else:
        for chunk in map(json.loads, hits.chunks):
            lines = hit_line(chunk["source"], chunk), f"    {excerpt(chunk['text'], words)}", ""
            _write(map(display.harmless, lines))
    if not hits.chunks:
        display.say("No passage has any of those words.")
    return _report(hits.problems)


def run_read(folder: Path, section: str | None, pages: str | None, page_marks: bool) -> None:
    from pagelift.search.stored import DocumentReader

    if (section is None) == (pages is None):
        raise ConfigError("give either --section ID or --pages LIST; `pagelift outline` lists the ids")
    markdown = DocumentReader.at(folder, section).part(section, pages, page_marks)
    lines = markdown.removesuffix("\n").split("\n")
    _write((display.harmless(line.expandtabs()) for line in lines) if sys.stdout.isatty() else lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _write(lines: Iterable[str]) -> None:
    """In UTF-8 whatever the locale, as `parse` writes."""
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
    sys.stdout.buffer.flush()


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        display.bars.update("index", f"Indexing document {done + 1} of {total}", done, total)


def _report(problems: list[Problem]) -> int:
    for problem in problems:
        if problem.is_error:
            display.error(problem.message, one_line=True)
        else:
            log.warning("%s", problem.message)
    return int(any(problem.is_error for problem in problems))
