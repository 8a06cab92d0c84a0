"""Run a batch, and write its results to an output folder."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.driver.resume import DocumentRun, FolderRun, fingerprint
from pagelift.driver.totals import RunTotals
from pagelift.inference.models.store import ModelStore
from pagelift.inputs.find import Input
from pagelift.records.errors import OutputError, PageliftError
from pagelift.records.text.joining import counted
from pagelift.runtime.pool import Pool
from pagelift.runtime.schedule import Job, RunOptions, Step, Steps, run_jobs
from pagelift.store.folder import REPORT, OutputFolder, writing_to
from pagelift.store.owners import Owners
from pagelift.store.report import report_path
from pagelift.system.permissions import PRIVATE, UNRESTRICTED, mode_after

log = logging.getLogger(__name__)

_LONGEST_WAIT = 2.0  # seconds for which an extracted page may have no files
_MOST_ORPHANS = 10  # that are named in a message


def to_folder(
    totals: RunTotals,
    pool: Pool,
    options: RunOptions,
    settings: Settings,
    *,
    formats: frozenset[str],
    flags: frozenset[str],
    root: Path,
    force: bool,
    own_pool: Pool,
) -> Steps:
    """Parse the inputs into an output folder, and yield a step for each page as it is extracted.

    The report is written however the run ends.

    `own_pool` is on this machine, even where `pool` is a cluster's. `flags` are the output options that
    the command line names.
    """
    documents: dict[Job, DocumentRun] = {}
    at_hand = {stage for stage in settings.stages_in_use() if ModelStore(settings).at_hand(stage)}

    # The report names every input, and its warnings may quote them.
    modes = (mode_after(item.path) for item in totals.inputs)
    report_mode = PRIVATE if options.password else min(modes, default=UNRESTRICTED)

    def job_for(item: Input) -> Job:
        document = DocumentRun(run, item)
        documents[document.job] = document
        return document.job

    def plan(job: Job, selected: Sequence[int]) -> list[int]:
        return documents[job].plan(selected)

    def show_waiting(seconds: float = _LONGEST_WAIT) -> None:
        for document in documents.values():
            document.show_waiting(seconds)

    def write_report() -> None:
        report = totals.report(pool.engine_report())
        output.write(report_file, [report.model_dump_json(indent=1).encode(), b"\n"], report_mode)

    with OutputFolder(root) as output:
        run = FolderRun(
            output=output,
            owners=Owners(output),
            pool=own_pool,
            settings=settings,
            formats=formats,
            flags=flags,
            password=options.password,
            force=force,
            fingerprint=fingerprint(settings),
            at_hand=at_hand,
        )
        report_file = report_path(root)
        if report_file.name != REPORT:
            log.warning("%s is not pagelift's, so the report goes to %s", root / REPORT, report_file.name)
        # Delete the previous report first, so that it is not mistaken for this run's if writing fails.
        with writing_to(report_file):
            report_file.unlink(missing_ok=True)
        write_report()
        try:
            unordered = replace(options, ordered=False, tick=show_waiting)
            for step in run_jobs(map(job_for, totals.inputs), pool, unordered, plan):
                if step.done:
                    documents[step.job].add(step.done)
                elif step.number:
                    documents[step.job].fail(step.number, str(step.error))
                whole_input_failed = step.error and not step.number
                document = documents.pop(step.job, None) if step.last else None
                if document and whole_input_failed:
                    document.show_waiting(0)
                problem = document.finish() if document and not whole_input_failed else None
                for outcome in _followed_by(step, problem) if problem else [step]:
                    totals.add(outcome)
                    yield outcome
        except BaseException as error:
            with contextlib.suppress(OutputError):
                write_report()
                if not isinstance(error, Exception):  # a run that is stopped leaves its pages to be seen
                    show_waiting(0)
            raise
        write_report()
        _name_orphans(root, run.owners.settle_orphans())
        if output.search_indexes():
            from pagelift.search.index import prune  # most runs need no SQLite

            prune(output)


def _name_orphans(root: Path, names: Sequence[str]) -> None:
    if names:
        shown = ", ".join(names[:_MOST_ORPHANS]) + (" and more" if names[_MOST_ORPHANS:] else "")
        log.warning(
            "%s also holds the output of %s no longer there: %s", root, counted(len(names), "input"), shown
        )


def _followed_by(last: Step, problem: PageliftError) -> list[Step]:
    """Return a job's last step, followed by a step that fails the whole input."""
    failure = Step(last.job, None, None, problem, last=True)
    return [replace(last, last=False), failure] if last.number else [failure]
