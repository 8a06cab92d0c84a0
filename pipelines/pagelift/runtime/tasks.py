"""The tasks that a worker is given, and their results. All of them are pickled through a pipe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.geometry.boxes import Box
from pagelift.inference.placement import Share
from pagelift.inputs.find import Input
from pagelift.records.errors import InputError, UnavailableError
from pagelift.records.extracted import ExtractedPage, PageText
from pagelift.records.page import Page, StageRun


@dataclass(frozen=True)
class Setup:
    settings: Settings
    share: Share
    verbose: bool = False
    scratch: str | None = None  # a folder that the run's workers on this machine share
    runs_libreoffice: bool = True


@dataclass(frozen=True)
class Open:
    path: str
    password: str | None
    name: str | None = None  # the input's own, since `path` may be a temporary copy
    attachment: tuple[int, ...] = ()  # see `Input`

    @classmethod
    def of(cls, item: Input, password: str | None) -> Open:
        return cls(item.path, password, item.name, item.attachment)


@dataclass(frozen=True)
class Opened:
    digest: str
    stamp: tuple[int, int]  # size and time, by which a change during the run is noticed
    page_count: int = 0
    error: InputError | UnavailableError | None = None
    needs_password: bool = False
    is_structured: bool = False


@dataclass(frozen=True)
class PageTask:
    file: Open
    stamp: tuple[int, int] | None
    number: int
    version: str | None = None  # tells apart documents that take turns at one path


@dataclass(frozen=True)
class Draw(PageTask):
    """Draw a page as a JPEG. No model runs."""


@dataclass(frozen=True, kw_only=True)
class DrawArea(PageTask):
    """Draw a part of a page, or all of it. The answer is the JPEG, and the box that it shows."""

    area: Box | None


@dataclass(frozen=True, kw_only=True)
class Extract(PageTask):
    name: str
    figures: bool = False  # save them
    picture: bool = False  # draw the whole page too
    survey: bool = False  # look at the pages around it, since they may not be extracted
    threads: int = 1
    run_began: float = math.inf  # seconds since the epoch
    settings: Settings | None = None  # thresholds and switches for this page alone


@dataclass(frozen=True)
class Done:
    extracted: ExtractedPage
    figures: dict[str, bytes]  # by the path that their blocks give
    picture: bytes | None
    seconds: dict[str, float]
    lacked: frozenset[StageName]  # models that the page did without
    vlm_could_read: Sequence[str] = ()  # the values of `stages.vlm.read` that send anything
    missed_vlm: bool = False

    @cached_property
    def record(self) -> bytes:
        """The extraction as it is stored."""
        return self.extracted.to_json()

    def __getstate__(self) -> dict[str, object]:
        # JSON takes half as long as pickling pydantic's models, and an output folder needs it anyway.
        return {**vars(self), "record": self.record, "extracted": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, extracted=ExtractedPage.model_validate_json(state["record"]))

    @property
    def page(self) -> Page:
        """The page before its document is finished."""
        return self.extracted.page


@dataclass(frozen=True)
class ExtendSearchable:
    """One step in making a searchable PDF, for a local worker only. The result is a list of warnings."""

    file: Open
    stamp: tuple[int, int]
    target: str
    numbers: range
    texts: list[PageText]


@dataclass(frozen=True)
class Count:
    """Count each file's pages: 0 if it can't be opened. Only for a worker on this machine."""

    files: list[Open | None]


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


Task = Open | Draw | DrawArea | Extract | Prepare | ExtendSearchable | Count
