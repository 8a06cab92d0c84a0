"""Parse uploads on a pool of warm workers."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from pagelift.api.document import Document, Origin
from pagelift.api.parser import document_of
from pagelift.config.settings import Settings
from pagelift.config.values import show_size
from pagelift.document.finish import finished_pages
from pagelift.inputs.find import Input
from pagelift.inputs.size import spool
from pagelift.records.errors import ClientLeftError, LimitError
from pagelift.records.page import StageRun
from pagelift.runtime.pool import Pool
from pagelift.runtime.prepare import vlm_in_use, warm_stages
from pagelift.runtime.schedule import Job, RunOptions, run_jobs
from pagelift.runtime.tasks import Done


@dataclass(frozen=True)
class ServerLimits:
    upload: int  # bytes
    pages: int
    queue: int  # requests that may wait, beyond one for each worker

    @property
    def too_large(self) -> str:
        return f"the file is larger than this server's limit of {show_size(self.upload)}"


class Service:
    def __init__(self, settings: Settings, pool: Pool, limits: ServerLimits) -> None:
        """Returns once every worker has its models loaded."""
        self.settings, self.pool, self.limits = settings, pool, limits
        vlm_in_use(settings)
        self.stages: dict[str, StageRun] = {
            stage: ready.run
            for stage in settings.stages_in_use()
            for ready in warm_stages(settings, pool, [stage])
        }

    @contextmanager
    def saved(self, upload: BinaryIO) -> Iterator[Path]:
        """The upload as a file that workers can open, for as long as the request lasts."""
        with tempfile.TemporaryDirectory(prefix="pagelift-") as folder:
            path = Path(folder, "upload")
            spool(upload, path, self.limits.upload)
            if path.stat().st_size > self.limits.upload:
                raise LimitError(self.limits.too_large)
            yield path

    def parse(
        self, path: Path, name: str, run_options: RunOptions, figures: bool = False, picture: bool = False
    ) -> list[Done]:
        """Parse a file, and return every selected page, finished. Raises the first failure."""
        pages = self._extract(Job(Input(str(path), name, piped=True), name, figures, picture), run_options)
        finished = finished_pages([done.extracted for done in pages])
        return [replace(done, extracted=page) for done, page in zip(pages, finished, strict=True)]

    def convert(self, path: Path, name: str, run_options: RunOptions, figures: bool) -> Document:
        """Parse a file into a Document. Some of its formats need `path` to still exist."""
        job = Job(Input(str(path), name, piped=True), name, figures)
        pages = self._extract(job, run_options)
        return document_of(job, pages, Origin(path, run_options.password), self.settings, errors={})

    def _extract(self, job: Job, run_options: RunOptions) -> list[Done]:
        def within_limit(_: Job, selected: Sequence[int]) -> Sequence[int]:
            if len(selected) > self.limits.pages:
                raise LimitError(
                    f"{job.name}: {len(selected)} pages are more than this server's limit of {self.limits.pages}"
                )
            return selected

        pages = []
        with closing(run_jobs([job], self.pool, run_options, within_limit)) as steps:
            for step in steps:
                if step.error:
                    raise type(step.error)(f"{step.place}: {step.error}")
                assert step.done
                pages.append(step.done)
        if run_options.is_stopped:
            raise ClientLeftError(f"{job.name}: the client has left")
        return pages
