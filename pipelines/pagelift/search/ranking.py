"""Rank passages by BM25, with SQLite's FTS5."""

from __future__ import annotations

import re
import sqlite3
import textwrap
import threading
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from pagelift.records.errors import ConfigError
from pagelift.search.terms import TOKENIZER, match_expression, terms

if TYPE_CHECKING:
    from pagelift.records.document import Chunk

SCHEMA = (
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, source TEXT NOT NULL)",
    "CREATE INDEX passages_by_source ON passages (source)",
    f'CREATE VIRTUAL TABLE terms USING fts5(text, heading, result UNINDEXED, tokenize="{TOKENIZER}")',
)
_HEADING_WEIGHT = 2.0
# Ties go by source, so that the order does not depend on when each document was indexed.
_BEST = f"""
    SELECT id FROM terms JOIN passages ON id = terms.rowid WHERE terms MATCH ?
    ORDER BY bm25(terms, 1.0, {_HEADING_WEIGHT}), source, id LIMIT ?
"""
_MOST_ROWS = 2**63 - 1
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_EXCERPT_LENGTH = 240  # characters


class Passage(NamedTuple):
    text: str
    heading: str
    result: str  # what a search returns for it

    @classmethod
    def of(cls, chunk: Chunk) -> Passage:
        # Outer headings are left out: a book's title would match every one of its chunks.
        return cls(chunk.text, "".join(chunk.headings[-1:]), chunk.model_dump_json())


def add(database: sqlite3.Connection, source: str, passages: Iterable[Passage]) -> None:
    for text, heading, result in passages:
        row = database.execute("INSERT INTO passages (source) VALUES (?)", [source]).lastrowid
        database.execute(
            "INSERT INTO terms (rowid, text, heading, result) VALUES (?, ?, ?, ?)",
            [row, terms(text), terms(heading), result],
        )


def remove(database: sqlite3.Connection, sources: Iterable[str]) -> None:
    for source in sources:
        database.execute(
            "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE source = ?)", [source]
        )
        database.execute("DELETE FROM passages WHERE source = ?", [source])
    database.execute("INSERT INTO terms (terms) VALUES ('optimize')")  # until then, FTS5 keeps deleted words


class Query:
    """A search query. Raises ConfigError if the words are empty or the count is not positive."""

    def __init__(self, words: str, count: int) -> None:
        if count < 1:
            raise ConfigError(f"the number of passages must be at least 1, not {count}")
        self._expression, self._count = match_expression(words), min(count, _MOST_ROWS)

    def run(self, database: sqlite3.Connection) -> list[str]:
        """Return the results of the best passages, the best first."""
        rows = database.execute(_BEST, [self._expression, self._count]).fetchall() if self._expression else []
        return [
            database.execute("SELECT result FROM terms WHERE rowid = ?", row).fetchone()[0] for row in rows
        ]


class MemoryIndex:
    """An index of fixed passages. Threads may share it."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._database, self._lock = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._database.close)
        for statement in SCHEMA:
            self._database.execute(statement)
        add(self._database, "", passages)

    def search(self, query: Query) -> list[str]:
        with self._lock:
            return query.run(self._database)


def excerpt(text: str, words: str) -> str:
    """Return a few lines of a passage, from the sentence that matches the words best."""
    sentences = _SENTENCE_END.split(text)
    pieces = [piece for sentence in sentences for piece in textwrap.wrap(sentence, _EXCERPT_LENGTH)]
    index = MemoryIndex(Passage(piece, "", str(number)) for number, piece in enumerate(pieces))
    start = int(next(iter(index.search(Query(words, 1))), 0))
    first, *rest = textwrap.wrap(" ".join(" ".join(pieces[start:]).split()), _EXCERPT_LENGTH) or [""]
    return ("… " if start else "") + first + (" …" if rest else "")
