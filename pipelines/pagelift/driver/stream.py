"""Run a batch in order, and write each page to a stream once it is finished."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from pagelift.config.settings import Settings
from pagelift.document.finish import Finisher
from pagelift.driver.totals import RunTotals
from pagelift.records.errors import OutputError
from pagelift.records.extracted import Missing, with_missing
from pagelift.records.page import Page
from pagelift.runtime.pool import Pool
from pagelift.runtime.schedule import Job, RunOptions, Step, Steps, run_jobs
from pagelift.writers.formats import FORMATS


def finishing(steps: Iterable[Step]) -> Iterator[tuple[Step, list[Page | Missing]]]:
    """Yield each step of an ordered run, with the pages that are finished after it.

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
    """Parse the inputs in order, and write each page to `out` as soon as it is finished."""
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
