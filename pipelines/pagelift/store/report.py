"""report.json: the outcome of each input."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from pagelift.inference.shared.usage import EngineReport
from pagelift.inputs.find import Skipped
from pagelift.store.folder import REPORT, SPARE_REPORT


class Failure(BaseModel):
    page: int | None  # None if it is the whole input's
    message: str


class PageWarning(BaseModel):
    page: int
    message: str


class InputReport(BaseModel):
    source: str  # its folder in the output
    path: str
    status: Literal["ok", "partial", "failed", "pending"] = "pending"
    pages: int = 0  # selected
    parsed: int = 0
    kept: int = 0  # from an earlier run
    errors: list[Failure] = []
    review: list[PageWarning] = []  # its pages' warnings
    seconds: float = 0  # of workers' time
    stage_seconds: dict[str, float] = {}


class Report(BaseModel):
    schema_version: Literal[1] = 1
    inputs: list[InputReport]
    skipped: int  # files in folders that are no inputs
    skipped_documents: list[Skipped] = []  # those of them that a user would miss
    notices: dict[str, int] = {}  # what holds for the whole run, with the number of pages that it affected
    seconds: float
    stage_seconds: dict[str, float]
    engines: dict[str, EngineReport] = Field(default={}, exclude_if=lambda engines: not engines)


def report_path(root: Path) -> Path:
    """Where an output folder's report goes. A file that is not one of our reports is never replaced."""
    is_taken = os.path.lexists(root / REPORT) and not _report_in(root / REPORT)
    return root / (SPARE_REPORT if is_taken else REPORT)


def reported_inputs(root: Path) -> list[InputReport]:
    """The inputs of the latest run into an output folder."""
    report = _report_in(report_path(root))
    return report.inputs if report else []


def unfinished_inputs(root: Path) -> list[InputReport]:
    """Return the inputs that the latest run into an output folder left unfinished."""
    return [entry for entry in reported_inputs(root) if entry.status == "pending"]


def _report_in(path: Path) -> Report | None:
    try:
        return Report.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
