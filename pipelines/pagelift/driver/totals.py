"""Count a run's pages, errors and seconds, for its report and its summary."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from pagelift.inference.shared.usage import EngineReport
from pagelift.inputs.find import Found
from pagelift.runtime.schedule import Step
from pagelift.store.report import Failure, InputReport, PageWarning, Report


class RunTotals:
    """Accumulates a run's totals from its steps."""

    def __init__(self, found: Found) -> None:
        self.inputs = {item: InputReport(source=item.name, path=item.display_name) for item in found.inputs}
        self.found = found
        self.files_done = self.files_failed = self.exit_status = 0
        self.parsed = self.kept = self.pages_failed = 0
        self.stage_seconds: dict[str, float] = {}
        self.pages_to_review = 0
        self.notices = Counter[str]()  # the pages that have each
        self.stages_run = Counter[tuple[str, str, str]]()  # pages by stage, model and runtime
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
            self.notices.update(job.kept_notices)
            for number, warnings in job.kept_warnings.items():
                self._note_warnings(entry, number, warnings)
        if step.done:
            entry.parsed, self.parsed = entry.parsed + 1, self.parsed + 1
            entry.seconds = round(entry.seconds + sum(step.done.seconds.values()), 3)
            _add_up(entry.stage_seconds, step.done.seconds)
            _add_up(self.stage_seconds, step.done.seconds)
            self._note_warnings(entry, step.done.page.page, step.done.page.warnings)
            self.notices.update(step.done.page.notices or ())
            runs = step.done.page.stages.items()
            self.stages_run.update(
                (stage, r.model, f"{r.backend}, {r.device}, {r.precision}") for stage, r in runs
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
            notices=self.notices,
            seconds=seconds,
            stage_seconds=self.stage_seconds,
            engines=engines,
        )


def _add_up(total: dict[str, float], seconds: Mapping[str, float]) -> None:
    for name, value in seconds.items():
        total[name] = round(total.get(name, 0) + value, 3)
