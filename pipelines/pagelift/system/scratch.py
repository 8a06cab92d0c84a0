"""The private folder that the workers of one run share, and that goes when the run ends."""

from __future__ import annotations

from pathlib import Path

_folder: Path | None = None


def share_scratch(folder: str | None) -> None:
    global _folder
    _folder = Path(folder) if folder else None


def shared_scratch() -> Path | None:
    return _folder
