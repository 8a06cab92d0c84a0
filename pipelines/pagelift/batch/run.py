"""A whole run: into an output folder, or onto a stream."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from pagelift.batch.disk import REPORT, OutputFolder, writing_to
from pagelift.batch.pool import Pool
from pagelift.batch.report import Tally
from pagelift.batch.resume import DocumentRun, FolderRun, fingerprint
from pagelift.batch.schedule import Job, RunOptions, Step, run_jobs
from pagelift.config.settings import Settings
from pagelift.core.errors import OutputError, PageliftError
from pagelift.core.page import Page
from pagelift.document.finish import Finisher
from pagelift.inference.models.store import ModelStore
from pagelift.sources.find import Input
from pagelift.writers.formats import FORMATS

Steps = Generator[Step, None, None]


def finishing(steps: Iterable[Step]) -> Iterator[tuple[Step, list[Page]]]:
    """Each step of an ordered run, with the pages that it lets be finished."""
    finisher = Finisher()
    for step in steps:
        pages = finisher.add(step.done.extracted) if step.done else []
        if step.last:
            pages, finisher = pages + finisher.close(), Finisher()
        yield step, pages


def to_stream(
    tally: Tally, pool: Pool, options: RunOptions, settings: Settings, kind: str, out: BinaryIO
) -> Steps:
    """Documents in order, each page as soon as it is finished."""
    new_stream, gap = FORMATS[kind].stream, ""
    assert new_stream
    stream, has_begun = None, False
    for step, pages in finishing(run_jobs((Job(item, item.name) for item in tally.inputs), pool, options)):
        tally.add(step)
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
        raise OutputError(f"can't write to standard output: {error.strerror}") from error


def to_folder(
    tally: Tally,
    pool: Pool,
    options: RunOptions,
    settings: Settings,
    *,
    formats: frozenset[str],
    root: Path,
    force: bool,
    own_pool: Pool,
) -> Steps:
    """Pages as they are extracted. The report is written however the run ends.

    `own_pool` is on this machine, even where `pool` is a cluster's.
    """
    documents: dict[Job, DocumentRun] = {}
    at_hand = {stage for stage in settings.stages_in_use() if ModelStore(settings).at_hand(stage)}

    def job_for(item: Input) -> Job:
        document = DocumentRun(run, item)
        documents[document.job] = document
        return document.job

    def plan(job: Job, selected: Sequence[int]) -> list[int]:
        return documents[job].plan(selected)

    def write_report() -> None:
        output.write(
            root / REPORT, [tally.report(pool.engine_report()).model_dump_json(indent=1).encode(), b"\n"]
        )

    with OutputFolder(root) as output:
        run = FolderRun(
            output=output,
            pool=own_pool,
            settings=settings,
            formats=formats,
            password=options.password,
            force=force,
            fingerprint=fingerprint(settings),
            at_hand=at_hand,
        )
        # Whatever becomes of this run, a full disk included, the last one's report must not pass for its own.
        with writing_to(root / REPORT):
            (root / REPORT).unlink(missing_ok=True)
        write_report()
        try:
            for step in run_jobs(map(job_for, tally.inputs), pool, replace(options, ordered=False), plan):
                if step.done:
                    documents[step.job].add(step.done, more_to_come=not step.last)
                elif step.number:
                    documents[step.job].fail(step.number, str(step.error))
                whole_input_failed = step.error and not step.number
                document = documents.pop(step.job, None) if step.last else None
                problem = document.finish() if document and not whole_input_failed else None
                for outcome in _followed_by(step, problem) if problem else [step]:
                    tally.add(outcome)
                    yield outcome
        except BaseException:
            with contextlib.suppress(OutputError):
                write_report()
            raise
        write_report()


def _followed_by(last: Step, problem: PageliftError) -> list[Step]:
    """A job's last step, and then a failure of the whole input's."""
    failure = Step(last.job, None, None, problem, last=True)
    return [replace(last, last=False), failure] if last.number else [failure]
