"""A whole run: into an output folder, or onto a stream."""

from __future__ import annotations

import contextlib
import errno
import logging
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from pagelift.config.settings import Settings
from pagelift.document.finish import Finisher
from pagelift.inference.models.store import ModelStore
from pagelift.inputs.find import Input
from pagelift.records.errors import OutputError, PageliftError
from pagelift.records.extracted import Missing, with_missing
from pagelift.records.page import Page
from pagelift.records.text.joining import counted
from pagelift.runtime.pool import Pool
from pagelift.runtime.schedule import Job, RunOptions, Step, run_jobs
from pagelift.store.folder import REPORT, OutputFolder, writing_to
from pagelift.store.owners import Owners
from pagelift.store.report import RunTotals, report_path
from pagelift.store.resume import DocumentRun, FolderRun, fingerprint
from pagelift.system.permissions import PRIVATE, UNRESTRICTED, mode_after
from pagelift.writers.formats import FORMATS

log = logging.getLogger(__name__)

_MOST_ORPHANS = 10  # that are named in a message

Steps = Generator[Step, None, None]


def finishing(steps: Iterable[Step]) -> Iterator[tuple[Step, list[Page | Missing]]]:
    """Each step of an ordered run, with the pages that it lets be finished.

    Failed pages are at their places among them, unless the whole document has failed.
    """
    finisher, failed, has_pages = Finisher(), dict[int, str](), False
    for step in steps:
        pages = finisher.add(step.done.extracted) if step.done else []
        has_pages = has_pages or bool(step.done)
        if step.number and step.error:
            failed[step.number] = str(step.error)
        if step.last:
            yield step, list(with_missing(pages + finisher.close(), failed)) if has_pages else []
            finisher, failed, has_pages = Finisher(), {}, False
        else:
            due = [number for number in failed if pages and number < pages[-1].page]
            yield step, list(with_missing(pages, {number: failed.pop(number) for number in due}))


def to_stream(
    totals: RunTotals, pool: Pool, options: RunOptions, settings: Settings, kind: str, out: BinaryIO
) -> Steps:
    """Documents in order, each page as soon as it is finished."""
    new_stream, gap = FORMATS[kind].stream, ""
    assert new_stream
    stream, has_begun = None, False
    for step, pages in finishing(run_jobs((Job(item, item.name) for item in totals.inputs), pool, options)):
        totals.add(step)
        stream = stream or new_stream(step.job.name, settings.output)
        text = "".join(map(stream.add, pages)) + (stream.close() if step.last else "")
        if text.strip() or has_begun:
            _emit(out, gap + text)
            gap, has_begun = "", True
        if step.last:
            gap = FORMATS[kind].between_documents if has_begun else gap
            stream, has_begun = None, False
        yield step


def _emit(out: BinaryIO, text: str) -> None:
    try:
        out.write(text.encode())
        out.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        if (
            error.errno == errno.EINVAL and os.name == "nt"
        ):  # that is how Windows says that the reader has left
            raise BrokenPipeError from error
        raise OutputError(f"can't write to standard output: {error.strerror}") from error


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
    """Pages as they are extracted. The report is written however the run ends.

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
        # Whatever becomes of this run, a full disk included, the last one's report must not pass for its own.
        with writing_to(report_file):
            report_file.unlink(missing_ok=True)
        write_report()
        try:
            for step in run_jobs(map(job_for, totals.inputs), pool, replace(options, ordered=False), plan):
                if step.done:
                    documents[step.job].add(step.done, more_to_come=not step.last)
                elif step.number:
                    documents[step.job].fail(step.number, str(step.error))
                whole_input_failed = step.error and not step.number
                document = documents.pop(step.job, None) if step.last else None
                problem = document.finish() if document and not whole_input_failed else None
                for outcome in _followed_by(step, problem) if problem else [step]:
                    totals.add(outcome)
                    yield outcome
        except BaseException:
            with contextlib.suppress(OutputError):
                write_report()
            raise
        write_report()
        _name_orphans(root, run.owners.settle_orphans())


def _name_orphans(root: Path, names: Sequence[str]) -> None:
    if names:
        shown = ", ".join(names[:_MOST_ORPHANS]) + (" and more" if names[_MOST_ORPHANS:] else "")
        log.warning(
            "%s also holds the output of %s no longer there: %s", root, counted(len(names), "input"), shown
        )


def _followed_by(last: Step, problem: PageliftError) -> list[Step]:
    """A job's last step, and then a failure of the whole input's."""
    failure = Step(last.job, None, None, problem, last=True)
    return [replace(last, last=False), failure] if last.number else [failure]
