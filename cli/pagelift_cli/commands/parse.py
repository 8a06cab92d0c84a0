"""The `parse` command: wire inputs, pool and output together, and show how it goes."""

from __future__ import annotations

import logging
import math
import os
import shlex
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

from pagelift.config.load import suggest
from pagelift.config.settings import Settings
from pagelift.config.values import PageSelection
from pagelift.driver.stream import to_stream
from pagelift.driver.totals import RunTotals
from pagelift.records.errors import ConfigError, UnavailableError
from pagelift.records.text.joining import counted
from pagelift.runtime.page_count import PageCount
from pagelift.runtime.pool import local_pool
from pagelift.runtime.prepare import check_choices
from pagelift.runtime.schedule import RunOptions, Steps
from pagelift.system.launch import resume_collecting
from pagelift.writers.formats import FORMAT_BY_SUFFIX, FORMATS
from pagelift_cli import display
from pagelift_cli.inputs import gather
from pagelift_cli.signals import exit_on_signals, stop_on_signals

log = logging.getLogger("pagelift")

_LONGEST_NAME = 30  # characters of a file's name in the line of progress
_MOST_WARNINGS = 5  # about pages, unless -v is given


@dataclass(frozen=True)
class ParseOptions:
    inputs: list[str]
    output: Path | None
    formats: str | None
    pages: str | None
    password: str | None
    files_from: str | None
    name: str | None
    output_flags: frozenset[str]  # the output options that the command line names
    workers: int | None
    page_timeout: float
    force: bool
    cluster: str | None


def run_parse(settings: Settings, options: ParseOptions) -> int:
    """Returns the exit status."""
    resume_collecting()
    formats = _formats(options)
    selection = PageSelection(options.pages) if options.pages is not None else None
    if options.output:
        _warn_if_meant_as_a_file(options.output)
    results, timeout, verbose = _private_stdout(), options.page_timeout or None, display.is_verbose()
    stop_on_signals()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagelift-")))
        found = gather(
            options.inputs, options.files_from, options.name, options.output, scratch, settings.limits
        )
        totals = RunTotals(found)
        if options.cluster:
            from pagelift.runtime.cluster.pool import cluster_pool
            from pagelift.store.original import file_pool

            pool = stack.enter_context(
                cluster_pool(options.cluster, settings, options.workers, timeout, verbose)
            )
            own_pool = stack.enter_context(file_pool(settings.limits, verbose))
            exit_on_signals()  # again, since Ray sets a handler of its own
        else:
            pool = own_pool = stack.enter_context(
                local_pool(settings, options.workers, timeout, verbose, inputs=found.inputs)
            )
        # A bar would garble results that go to the same terminal.
        shows_progress = log.isEnabledFor(logging.INFO) and (bool(options.output) or not results.isatty())
        stack.enter_context(display.progress(wanted=shows_progress))
        check_choices(settings, pool)
        run_options = RunOptions(selection, options.password, single=len(totals.inputs) == 1)
        if options.output:
            from pagelift.driver.folder import to_folder

            steps = to_folder(
                totals,
                pool,
                run_options,
                settings,
                formats=formats,
                flags=options.output_flags,
                root=options.output,
                force=options.force,
                own_pool=own_pool,
            )
        else:
            steps = to_stream(totals, pool, run_options, settings, next(iter(formats)), results)
        page_count = PageCount(list(totals.inputs), own_pool, run_options) if shows_progress else None
        try:
            _follow(stack.enter_context(closing(steps)), totals, page_count)
        except BrokenPipeError:  # the reader has all that it wants
            with suppress(OSError):
                results.close()
            return totals.exit_status
    _summarise(totals, options.output)
    return totals.exit_status


def known_formats(text: str) -> frozenset[str]:
    names = text.lower().replace(" ", "").split(",")
    for name in names:
        if name not in FORMATS:
            raise ConfigError(f"--format: unknown format {name!r}; {suggest(name, FORMATS)}")
    return frozenset(names)


def _formats(options: ParseOptions) -> frozenset[str]:
    names = known_formats(options.formats or ("json,md" if options.output else "md"))
    if not options.output and (len(names) > 1 or not all(FORMATS[name].stream for name in names)):
        streams = [name for name, entry in FORMATS.items() if entry.stream]
        raise ConfigError(
            f"--format {options.formats} needs -o DIR: standard output takes one of {', '.join(streams)}"
        )
    return names


def _warn_if_meant_as_a_file(output: Path) -> None:
    if output.is_dir() or not (name := FORMAT_BY_SUFFIX.get(output.suffix.lower())):
        return
    file, quoted = FORMATS[name].document_file, shlex.quote(str(output))
    assert file
    if FORMATS[name].stream:
        way = f"For one file, leave out -o and add: -f {name} > {quoted}"
    else:
        way = f"With -f {name}, each input's folder in it gets a {file.name}"
    log.warning("-o names a folder, so %s will be one. %s", output, way)


def _private_stdout() -> BinaryIO:
    """From here on, whatever a library prints goes to standard error."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return results


def _follow(steps: Steps, totals: RunTotals, page_count: PageCount | None) -> None:
    """Say what goes wrong; and with a `page_count`, how far the run has come."""
    explained: set[str] = set()
    warnings, most_warnings = 0, math.inf if display.is_verbose() else _MOST_WARNINGS
    if display.bars.live:
        display.bars.update(
            "run", _status(totals, None, next((item.name for item in totals.inputs), "")), 0, None
        )
    for step in steps:
        if isinstance(step.error, UnavailableError) and str(step.error) in explained:
            # What to do about a missing model is said once, not for each page.
            display.error(f"{step.place}: {step.error.cause}", one_line=True)
        elif step.error:
            display.error(f"{step.place}: {step.error}", one_line=True)
            if isinstance(step.error, UnavailableError):
                explained.add(str(step.error))
        if step.done:
            for warning in step.done.page.warnings:
                if (warnings := warnings + 1) <= most_warnings:
                    log.warning("%s: %s", step.place, warning)
        if page_count:
            page_count.add(step)
            if display.bars.live or totals.files_done < len(totals.inputs):
                total = page_count.total
                display.bars.update(
                    "run", _status(totals, total, step.job.input.name), totals.pages_done, total
                )
    if warnings > most_warnings:
        log.warning(
            "%s about pages; -v shows them all, and so does `pagelift review` after a run with -o",
            counted(warnings - _MOST_WARNINGS, "more warning"),
        )


def _status(totals: RunTotals, total: int | None, name: str) -> str:
    """`total` is the number of pages, once that is known. `name` is the file in hand."""
    rate = (totals.parsed + totals.pages_failed) / totals.seconds
    parts = [f"{totals.files_done}/{len(totals.inputs)} files", f"{totals.pages_done}/{total or '?'} pages"]
    if rate:
        parts.append(f"{rate:.1f} pages/s")
    if rate and total:
        parts.append(f"{timedelta(seconds=round((total - totals.pages_done) / rate))} left")
    shown = name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"
    return f"{', '.join(parts)}: {shown}"


def _summarise(totals: RunTotals, output: Path | None) -> None:
    totals.found.name_skipped_documents()
    if not totals.inputs:
        log.warning("no documents or images were found")
    for notice, pages in totals.notices.items():
        log.warning("on %s, %s", counted(pages, "page"), notice)
    parts = [
        f"Parsed {counted(totals.parsed, 'page')} of {counted(len(totals.inputs), 'file')} in {totals.seconds:.1f} s"
    ]
    if totals.kept:
        parts.append(f"kept {counted(totals.kept, 'finished page')}")
    if totals.pages_to_review:
        parts.append(f"{counted(totals.pages_to_review, 'page')} to review")
    if totals.files_failed:
        parts.append(f"{counted(totals.files_failed, 'file')} had errors")
    if documents := len(totals.found.skipped_documents):
        parts.append(f"skipped {counted(documents, 'unsupported document')}, named above")
    if others := totals.found.skipped - documents:
        parts.append(f"skipped {counted(others, 'other file')}")
    display.say("; ".join(parts) + (f". Output is in {output}" if output else "."))
    if display.is_verbose():
        for (stage, model, runtime), pages in sorted(totals.stages_run.items()):
            display.say(f"  {stage}: {model} on {runtime} ({counted(pages, 'page')})")
        timings = sorted(totals.stage_seconds.items(), key=lambda entry: -entry[1])
        display.say(
            "Seconds per stage, over all workers: "
            + ", ".join(f"{name} {time:.2f}" for name, time in timings)
        )
    elif totals.stages_run:
        stages: dict[str, list[str]] = {}
        for stage, runtime in sorted({(stage, runtime) for stage, _, runtime in totals.stages_run}):
            stages.setdefault(runtime, []).append(stage)
        ways = (f"{', '.join(names)} on {runtime}" for runtime, names in stages.items())
        display.say(f"Ran {'; '.join(ways)}.")
