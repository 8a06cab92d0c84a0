"""report.json: what became of each input."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from pagelift.inference.shared.usage import EngineReport
from pagelift.inputs.find import Found, Skipped
from pagelift.runtime.schedule import Step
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
    seconds: float
    stage_seconds: dict[str, float]
    engines: dict[str, EngineReport] = Field(default={}, exclude_if=lambda engines: not engines)


def report_path(root: Path) -> Path:
    """Where an output folder's report goes. A file that is not one of our reports is never replaced."""
    is_taken = os.path.lexists(root / REPORT) and not _report_in(root / REPORT)
    return root / (SPARE_REPORT if is_taken else REPORT)


def unfinished_inputs(root: Path) -> list[InputReport]:
    """The inputs that the latest run into an output folder was stopped before it finished."""
    report = _report_in(report_path(root))
    return [entry for entry in report.inputs if entry.status == "pending"] if report else []


def _report_in(path: Path) -> Report | None:
    try:
        return Report.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


class RunTotals:
    """Keeps count as steps come in."""

    def __init__(self, found: Found) -> None:
        self.inputs = {item: InputReport(source=item.name, path=item.label) for item in found.inputs}
        self.found = found
        self.files_done = self.files_failed = self.exit_status = 0
        self.parsed = self.kept = self.pages_failed = 0
        self.stage_seconds: dict[str, float] = {}
        self.pages_to_review = 0
        self.stages_run = Counter[str]()
        self._start = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def pages_done(self) -> int:
        return self.parsed + self.kept + self.pages_failed

    def add(self, step: Step) -> None:
        job, entry = step.job, self.inputs[step.job.input]
        if not (entry.parsed or entry.errors):
            entry.source, entry.pages, entry.kept = job.name, job.selected, job.kept
            self.kept += job.kept
            for number, warnings in job.kept_warnings.items():
                self._note_warnings(entry, number, warnings)
        if step.done:
            entry.parsed, self.parsed = entry.parsed + 1, self.parsed + 1
            entry.seconds = round(entry.seconds + sum(step.done.seconds.values()), 3)
            _add_up(entry.stage_seconds, step.done.seconds)
            _add_up(self.stage_seconds, step.done.seconds)
            self._note_warnings(entry, step.done.page.page, step.done.page.warnings)
            runs = step.done.page.stages.items()
            self.stages_run.update(
                f"{stage}: {r.model} on {r.backend}, {r.device}, {r.precision}" for stage, r in runs
            )
        if step.error:
            entry.errors.append(Failure(page=step.number, message=str(step.error)))
            self.pages_failed += step.number is not None
            self.exit_status = max(self.exit_status, step.error.exit_status)
        if step.last:
            entry.errors.sort(key=lambda failure: failure.page or 0)
            entry.review.sort(key=lambda warning: warning.page)
            entry.status = "ok" if not entry.errors else "partial" if entry.parsed or entry.kept else "failed"
            self.files_done, self.files_failed = self.files_done + 1, self.files_failed + bool(entry.errors)

    def _note_warnings(self, entry: InputReport, page: int, warnings: Sequence[str]) -> None:
        entry.review += [PageWarning(page=page, message=warning) for warning in warnings]
        self.pages_to_review += bool(warnings)

    def report(self, engines: dict[str, EngineReport]) -> Report:
        inputs, seconds = list(self.inputs.values()), round(self.seconds, 3)
        return Report(
            inputs=inputs,
            skipped=self.found.skipped,
            skipped_documents=self.found.skipped_documents,
            seconds=seconds,
            stage_seconds=self.stage_seconds,
            engines=engines,
        )


def _add_up(total: dict[str, float], seconds: Mapping[str, float]) -> None:
    for name, value in seconds.items():
        total[name] = round(total.get(name, 0) + value, 3)
