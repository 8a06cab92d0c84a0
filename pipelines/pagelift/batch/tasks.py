"""What a worker is asked to do, and what it answers. Everything here crosses a pipe."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pagelift.config.settings import Settings, StageName
from pagelift.core.errors import InputError
from pagelift.core.page import Page, StageRun
from pagelift.inference.placement import Share

Format = Literal["json", "md", "html", "csv", "overlay"]


@dataclass(frozen=True)
class Setup:
    settings: Settings
    share: Share
    verbose: bool = False


@dataclass(frozen=True)
class Open:
    path: str
    password: str | None


@dataclass(frozen=True)
class Opened:
    digest: str
    stamp: tuple[int, int]  # size and time, by which a change during the run is noticed
    page_count: int = 0
    error: InputError | None = None


@dataclass(frozen=True)
class Parse:
    file: Open
    stamp: tuple[int, int] | None
    name: str
    number: int
    formats: frozenset[Format] = frozenset()  # of the files to make
    threads: int = 1
    settings: Settings | None = None  # thresholds and switches for this page alone
    version: str | None = None  # tells apart documents that take turns at one path


@dataclass(frozen=True)
class Done:
    page: Page
    files: dict[str, bytes]
    seconds: dict[str, float]
    lacked: frozenset[StageName]  # models that the page did without


@dataclass(frozen=True)
class Prepare:
    """Load a stage's model ahead of the pages. `warm` also downloads it and runs it once."""

    stage: StageName
    warm: bool
    threads: int = 1


@dataclass(frozen=True)
class Prepared:
    run: StageRun
    state: str
    shape: str
    seconds: float


Task = Open | Parse | Prepare
