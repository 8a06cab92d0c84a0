"""Search an output folder, through an index file that each search brings up to date."""

from __future__ import annotations

import json
import logging
import os
import sqlite3
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pagelift import __version__
from pagelift.records.errors import InputError, OutputError
from pagelift.search import ranking
from pagelift.search.problems import Problem
from pagelift.search.ranking import Passage, Query
from pagelift.search.snapshot import Snapshot, signatures_in
from pagelift.store.folder import OutputFolder
from pagelift.system.permissions import PRIVATE, restrict

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # documents that are indexed, and documents to index

_SCHEMA = (
    *ranking.SCHEMA,
    "CREATE TABLE documents (source TEXT PRIMARY KEY, signature INTEGER, problems TEXT) WITHOUT ROWID",
)
# Another release may cut or fold text in another way.
_VERSION = zlib.crc32(repr((__version__, unicodedata.unidata_version, _SCHEMA)).encode()) >> 1 or 1
_LOCK_WAIT = 0.5  # seconds; SQLite does not see Ctrl-C while it waits


class Hits(NamedTuple):
    chunks: list[str]  # each as JSON, the best first
    problems: list[Problem]


def search(snapshot: Snapshot, query: Query, progress: Progress = lambda *_: None) -> Hits:
    """Search a folder, updating its index first.

    An unusable index is rebuilt. If none can be written, a temporary one is used.
    """
    path, request = snapshot.output.search_index(snapshot.scope), _Search(snapshot, query, progress)
    try:
        try:
            return request.in_file(path)
        except (sqlite3.Error, ValueError) as error:
            if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY):
                raise
            log.debug("%s is built again: %s", path, error)
            path.unlink(missing_ok=True)
            return request.in_file(path)
    except (sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        log.warning("%s can't be written (%s), so this search uses a temporary index", path, cause)
    try:
        return request.in_copy_of(path)
    except sqlite3.Error as error:
        raise OutputError(f"can't build a temporary index: {error}") from error


def prune(output: OutputFolder) -> None:
    """Remove changed and deleted documents from every index, so that none keeps text that an input has lost."""
    current = None
    for path in output.search_indexes():
        try:
            current = signatures_in(output, "") if current is None else current
            with _opened(path) as database:
                database.execute("BEGIN IMMEDIATE")
                _remove_outdated(database, _indexed(database) or {}, current)
                database.execute("COMMIT")
        except (sqlite3.Error, InputError) as error:
            if _code(error) != sqlite3.SQLITE_BUSY:  # a search is updating it
                with suppress(OSError):
                    path.unlink()


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=_LOCK_WAIT, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = ON")
        yield database


def _remove_outdated(database: sqlite3.Connection, indexed: dict[str, int], current: dict[str, int]) -> None:
    if sources := [source for source, _ in indexed.items() - current.items()]:
        ranking.remove(database, sources)
        database.executemany("DELETE FROM documents WHERE source = ?", zip(sources))


def _code(error: Exception) -> int:
    """Return SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class _Search(NamedTuple):
    snapshot: Snapshot
    query: Query
    progress: Progress

    def in_file(self, path: Path) -> Hits:
        # It holds the text of every document, and any of them may be made private later. So only its owner reads it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, PRIVATE))
        restrict(path, PRIVATE)
        while True:
            try:
                with _opened(path) as database:
                    return self._in(database)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:  # another search is updating it
                    raise

    def in_copy_of(self, path: Path) -> Hits:
        """Search in a temporary copy of the index, or in a new one if it can't be copied.

        SQLite keeps a database with no name in a private temporary file, and deletes it.
        """
        with (
            suppress(sqlite3.Error, ValueError),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as stored,
            closing(sqlite3.connect("", isolation_level=None)) as copy,
        ):
            stored.backup(copy)
            return self._in(copy)
        with closing(sqlite3.connect("", isolation_level=None)) as empty:
            return self._in(empty)

    def _in(self, database: sqlite3.Connection) -> Hits:
        database.execute("BEGIN")
        if _indexed(database) != self.snapshot.signatures:
            database.execute("ROLLBACK")
            database.execute("BEGIN EXCLUSIVE")
            self._update(database)
        rows = database.execute("SELECT problems FROM documents WHERE problems != '[]' ORDER BY source")
        problems = [Problem(*problem) for (text,) in rows for problem in json.loads(text)]
        hits = Hits(self.query.run(database), problems)
        database.execute("COMMIT")
        return hits

    def _update(self, database: sqlite3.Connection) -> None:
        from pagelift.search.stored import DocumentReader  # its imports take longer than a search

        indexed, current = _indexed(database), self.snapshot.signatures
        if indexed is None:
            for statement in (*_SCHEMA, f"PRAGMA user_version = {_VERSION}"):
                database.execute(statement)
            indexed = {}
        _remove_outdated(database, indexed, current)
        changed = sorted(current.items() - indexed.items())
        for done, (source, signature) in enumerate(changed):
            self.progress(done, len(changed))
            reader = DocumentReader(self.snapshot.output, source)
            ranking.add(database, source, map(Passage.of, reader.chunks()))
            database.execute(
                "INSERT INTO documents VALUES (?, ?, ?)", [source, signature, json.dumps(reader.problems)]
            )


def _indexed(database: sqlite3.Connection) -> dict[str, int] | None:
    """Return the signature of each document in an index, or None if the file is new."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version not in (0, _VERSION):
        raise sqlite3.DatabaseError("it is from another release")
    return dict(database.execute("SELECT source, signature FROM documents")) if version else None
