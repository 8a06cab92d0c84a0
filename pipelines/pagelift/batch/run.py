"""A whole run: into an output folder, or onto a stream."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from pagelift import __version__
from pagelift.batch.disk import OutputFolder
from pagelift.batch.names import REPORT
from pagelift.batch.pool import Pool
from pagelift.batch.receipts import DocumentFiles
from pagelift.batch.report import Tally
from pagelift.batch.schedule import Job, RunOptions, Step, run_jobs
from pagelift.batch.tasks import Format
from pagelift.config.settings import Settings
from pagelift.core.errors import OutputError
from pagelift.inference.models.store import ModelStore
from pagelift.sources.find import Input
from pagelift.writers.markdown import page_markdown

Steps = Generator[Step, None, None]
# Settings that change no page's content.
_INCIDENTAL = {"cache_dir", "offline", "limits", "gpu_memory", "models_dir"}


def to_stream(
    tally: Tally, pool: Pool, run_options: RunOptions, settings: Settings, kind: Format, out: BinaryIO
) -> Steps:
    """Pages in order, each as soon as its turn has come."""
    started = False
    for step in run_jobs((Job(item, item.name) for item in tally.inputs), pool, run_options):
        tally.add(step)
        if step.done:
            page = step.done.page
            text = (
                page.model_dump_json() + "\n"
                if kind == "json"
                else page_markdown(page, settings.output.keep_headers)
            )
            if text.strip():
                _emit(out, "\n" * (started and kind == "md") + text)
                started = True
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
    run_options: RunOptions,
    settings: Settings,
    formats: frozenset[Format],
    root: Path,
    force: bool,
) -> Steps:
    """Pages as they finish. The report is written however the run ends."""
    documents: dict[Job, DocumentFiles] = {}
    made_with = fingerprint(settings)
    at_hand = {stage for stage in settings.stages_in_use() if ModelStore(settings).at_hand(stage)}

    def plan(job: Job, selected: Sequence[int]) -> list[int]:
        documents[job] = DocumentFiles(output, job, made_with, at_hand)
        return documents[job].plan(selected, force)

    def job_for(item: Input) -> Job:
        name = output.claim(item)
        return Job(item, name, formats, resumed=not force and output.state_of(name).exists())

    def write_report() -> None:
        output.write(
            root / REPORT, [tally.report(pool.engine_report()).model_dump_json(indent=1).encode(), b"\n"]
        )

    with OutputFolder(root) as output:
        jobs = (job_for(item) for item in tally.inputs)
        try:
            for step in run_jobs(jobs, pool, replace(run_options, ordered=False), plan):
                if step.number and step.done:
                    documents[step.job].add(step.number, step.done)
                elif step.number:
                    documents[step.job].fail(step.number, str(step.error))
                if step.last and (files := documents.pop(step.job, None)) and step.job.selected:
                    files.finish(settings.output)
                tally.add(step)
                yield step
        except BaseException:
            with contextlib.suppress(OutputError):
                write_report()
            raise
        write_report()


def fingerprint(settings: Settings) -> str:
    """All but the input that pages depend on: the version, the settings, and the user's model files."""
    store, weights = ModelStore(settings), []
    for stage in settings.stages_in_use():
        # Downloads are left out: they arrive during a run, and a name always means the same model.
        if settings.models_dir or Path(settings.stages[stage].model).is_absolute():
            files = (
                file for folder in store.at_hand(stage) for file in sorted(folder.path.glob("inference.*"))
            )
            weights += [
                (file.parent.name, file.name, file.stat().st_size, int(file.stat().st_mtime))
                for file in files
            ]
    # Left at auto, shared_engines follows `device`. Folders from before that key have the same hash then.
    left_out = _INCIDENTAL | ({"shared_engines"} if settings.shared_engines is None else set())
    facts = [__version__, settings.model_dump(mode="json", exclude=left_out), weights]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
