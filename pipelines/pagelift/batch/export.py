"""Write formats from the pages that an output folder holds. No model runs."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pagelift.batch.disk import OutputFolder
from pagelift.batch.pool import Pool
from pagelift.batch.publish import Publisher
from pagelift.batch.stored import DOCUMENT, StoredDocument
from pagelift.batch.tasks import Draw, Open, Opened
from pagelift.config.settings import Output
from pagelift.core.errors import ConfigError, InputError
from pagelift.sources.find import STATE_FOLDER
from pagelift.writers.formats import FORMATS


@dataclass(frozen=True)
class Exported:
    name: str
    pages: int
    errors: dict[int, str]  # by page


def export(
    root: Path, formats: Set[str], options: Output, pool: Pool, password: str | None
) -> Iterator[Exported]:
    """Files of other formats are left as they are. `pool` only draws pages whose picture was never stored."""
    if not (root / STATE_FOLDER).is_dir():
        raise ConfigError(
            f"{root} is not a folder that `pagelift parse -o` wrote: it has no {STATE_FOLDER} in it"
        )
    with OutputFolder(root) as output:
        for name in output.documents():
            document = StoredDocument(output, name)
            receipt = document.receipt(DOCUMENT)
            if not receipt:
                yield Exported(
                    name,
                    0,
                    dict.fromkeys(document.numbers(), "its receipt is damaged; parse the input again"),
                )
                continue
            kept = {*receipt.formats, *formats} & FORMATS.keys()
            document.record(
                DOCUMENT, receipt.model_copy(update={"formats": sorted(kept), "written_with": ""})
            )
            source = _Source(document, output.input_of(name), pool, password)
            publisher = Publisher(document, formats, options, source.draw)
            failed = document.failures()
            publisher.write_all(failed, remove_others=False)
            written = set(document.numbers()) - failed.keys() - publisher.damaged.keys()
            yield Exported(name, len(written), publisher.damaged)


@dataclass
class _Source:
    """A document's input, if it is still where it was."""

    document: StoredDocument
    path: str | None
    pool: Pool
    password: str | None

    @cached_property
    def _opened(self) -> Opened:
        opened: Opened = self.pool.submit(Open(str(self.path), self.password)).result()
        return opened

    def draw(self, number: int) -> bytes:
        if not self.path or not Path(self.path).is_file():
            raise InputError("the input is no longer where it was")
        if not self.document.is_from(number, self._opened.digest):
            raise InputError(f"{self.path} has changed since it was parsed")
        return bytes(
            self.pool.submit(Draw(Open(self.path, self.password), self._opened.stamp, number)).result()
        )
