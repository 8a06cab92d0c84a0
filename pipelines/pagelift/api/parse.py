"""Parse a file or a folder into a stream of pages."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pagelift.config.load import Config, load_settings
from pagelift.config.settings import Settings
from pagelift.config.values import Pages, PageSelection
from pagelift.driver.stream import finishing
from pagelift.inputs.find import Input, find_inputs
from pagelift.records.errors import InputError, UnavailableError
from pagelift.records.page import Page
from pagelift.runtime.pool import local_pool
from pagelift.runtime.prepare import check_choices
from pagelift.runtime.schedule import Job, RunOptions, run_jobs

_FAILURES_NAMED = 20


def parse(
    path: str | os.PathLike[str],
    config: Config = None,
    *,
    pages: Pages = None,
    password: str | None = None,
) -> Iterator[Page]:
    """Yield the pages of a file, or of every document below a folder, in order.

    `config` is a preset's name, a YAML file, or a mapping laid out like one. `pages` is numbers,
    or a list such as "1-3,7". Wrong settings raise ConfigError at once. A file or page that fails does not stop the
    others: after the last good page, InputError names what failed, or UnavailableError if a model
    is unavailable.
    """
    settings = load_settings(config)
    found = find_inputs([os.fspath(path)], settings.limits)
    found.name_skipped_documents()
    run_options = RunOptions(PageSelection.of(pages), password, single=len(found.inputs) == 1)
    return _pages(found.inputs, settings, run_options)


def _pages(inputs: list[Input], settings: Settings, run_options: RunOptions) -> Iterator[Page]:
    failures, unavailable = [], False
    with local_pool(settings, inputs=inputs) as pool:
        check_choices(settings, pool)
        for step, pages in finishing(run_jobs((Job(item, item.name) for item in inputs), pool, run_options)):
            yield from (page for page in pages if isinstance(page, Page))
            if step.error:
                failures.append(f"{step.place}: {step.error}")
                unavailable |= isinstance(step.error, UnavailableError)
    if failures:
        if len(failures) > _FAILURES_NAMED:
            failures[_FAILURES_NAMED:] = [f"and {len(failures) - _FAILURES_NAMED} more"]
        raise (UnavailableError if unavailable else InputError)("\n".join(failures))
