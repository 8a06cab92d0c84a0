"""Where a real document comes from, and how it is gathered. The documents are not part of the project."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import pymupdf

GITHUB = "https://github.com/{owner}/{name}.git"
_MISSING_NAMED = 10


class Source(NamedTuple):
    repository: str  # owner/name
    commit: str
    path: str
    pages: tuple[int, ...] = ()  # if the document is a cut of the file: these pages alone

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        return cls(record["repository"], record["commit"], record["path"], tuple(record.get("pages", ())))

    @property
    def record(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value}

    def file_in(self, folder: Path) -> Path:
        file = folder / self.repository / self.path
        return (
            file.with_name(f"{file.stem}.pages-{'-'.join(map(str, self.pages))}.pdf") if self.pages else file
        )


def gather(sources: Iterable[Source], folder: Path, remote: str = GITHUB) -> None:
    """Fetch each document that the folder lacks. Exit with an error if any can't be had."""
    missing = []
    for source in sources:
        try:
            _fetch(source, folder, remote)
        except subprocess.CalledProcessError as error:
            cause = error.stderr.decode(errors="replace").strip().partition("\n")[0]
            missing.append(f"{source.repository}: {source.path}: {cause}")
    if missing:
        raise SystemExit(
            "\n".join([f"Documents that could not be gathered: {len(missing)}", *missing[:_MISSING_NAMED]])
        )


def _fetch(source: Source, folder: Path, remote: str) -> None:
    if (file := source.file_in(folder)).exists():
        return
    owner, name = source.repository.split("/")
    clone = folder / ".clones" / owner / name

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True).stdout

    if not (fetched := clone / f"fetched-{source.commit}").exists():
        clone.mkdir(parents=True, exist_ok=True)
        git("init", "--bare")
        git("config", "remote.origin.url", remote.format(owner=owner, name=name))
        # Git then downloads only the files that are asked for.
        git("fetch", "--depth=1", "--filter=blob:none", "origin", source.commit)
        fetched.touch()
    content = git("cat-file", "blob", f"{source.commit}:{source.path}")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.draft")
    draft.write_bytes(cut(content, source.pages) if source.pages else content)
    draft.replace(file)


def cut(pdf: bytes, pages: Iterable[int]) -> bytes:
    with pymupdf.open(stream=pdf) as document:
        document.select([number - 1 for number in pages])
        return bytes(document.tobytes(garbage=1))
