"""Parse inputs into the server's cache, which has an output folder for each root."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pagelift.config.settings import Settings
from pagelift.driver.folder import to_folder
from pagelift.driver.totals import RunTotals
from pagelift.inputs.find import Found, Input
from pagelift.inputs.outputs import state_name
from pagelift.records.errors import InputError
from pagelift.runtime.page_count import PageCount
from pagelift.runtime.pool import Pool
from pagelift.runtime.schedule import RunOptions
from pagelift.store.folder import OutputFolder

Progress = Callable[[str, int | None], None]  # after each step: what is being done, and the steps in all


class Parsed(NamedTuple):
    output: OutputFolder
    display_names: dict[str, str]  # by each document's name in `output`: the path that names it in a call
    failures: list[str]  # of the inputs that are not among those


class _Outcome(NamedTuple):
    stamp: object  # of the input before it was parsed
    name: str
    failure: str | None


class Cache:
    def __init__(self, folder: Path, settings: Settings, pool: Pool, password: str | None) -> None:
        self._folder, self._settings, self._pool, self._password = folder, settings, pool, password
        # With these, a call neither waits for another's long parse nor repeats a page that timed out.
        self._outcomes: dict[tuple[Path, Input], _Outcome] = {}

    def parse(self, root: Path, inputs: list[Input], progress: Progress) -> Parsed:
        """Parse what is new or changed. Raises InputError if no input has a page."""
        output = OutputFolder(self._folder / state_name(str(root)))
        outcomes = {item: outcome for item in inputs if (outcome := self._known(output, item))}
        if waiting := [item for item in inputs if item not in outcomes]:
            outcomes |= self._run(output, waiting, progress)
        failures = [
            f"{item.display_name}: {failure}" for item in inputs if (failure := outcomes[item].failure)
        ]
        display_names = {
            outcomes[item].name: item.display_name for item in inputs if not outcomes[item].failure
        }
        if not display_names:
            raise InputError("\n".join(failures))
        return Parsed(output, display_names, failures)

    def _known(self, output: OutputFolder, item: Input) -> _Outcome | None:
        outcome = self._outcomes.get((output.root, item))
        if not outcome or outcome.stamp != _stamp(item):
            return None
        return outcome if outcome.failure or (output.root / outcome.name).is_dir() else None

    def _run(self, output: OutputFolder, inputs: list[Input], progress: Progress) -> dict[Input, _Outcome]:
        stamps, outcomes = {item: _stamp(item) for item in inputs}, {}
        totals, options = (
            RunTotals(Found(inputs)),
            RunOptions(password=self._password, single=len(inputs) == 1),
        )
        count = PageCount(inputs, self._pool, options)
        steps = to_folder(
            totals,
            self._pool,
            options,
            self._settings,
            formats=frozenset(),
            flags=frozenset(),
            root=output.root,
            force=False,
            own_pool=self._pool,
        )
        with closing(steps):
            for step in steps:
                count.add(step)
                if step.number:
                    progress(f"Parsing {step.place}", count.total and count.total - totals.kept)
                if step.last:
                    report = totals.inputs[item := step.job.input]
                    has_failed = report.status == "failed" or any(not error.page for error in report.errors)
                    failure = report.errors[0].message if has_failed else None
                    outcomes[item] = _Outcome(stamps[item], report.source, failure)
                    # A failure for want of a model is tried again, since the model may have arrived.
                    if not report.errors or totals.exit_status <= InputError.exit_status:
                        self._outcomes[output.root, item] = outcomes[item]
        return outcomes


def _stamp(item: Input) -> object:
    try:
        status = os.stat(item.path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
