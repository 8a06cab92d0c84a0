"""Write formats from the pages that an output folder holds. No model runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from pagelift.batch.disk import OutputFolder
from pagelift.batch.original import Original
from pagelift.batch.pool import Pool
from pagelift.batch.publish import Publisher
from pagelift.batch.stored import DOCUMENT, StoredDocument
from pagelift.config.settings import Output
from pagelift.core.errors import ConfigError
from pagelift.sources.find import STATE_FOLDER
from pagelift.writers.formats import FORMATS


@dataclass(frozen=True)
class Exported:
    name: str
    pages: int
    errors: dict[int, str]  # by page
    unwritten: Sequence[str] = ()  # files that could not be made, each with the reason


def export(
    root: Path, formats: Set[str], options: Output, pool: Pool, password: str | None
) -> Iterator[Exported]:
    """Files of other formats are left as they are. `pool` only opens inputs, for the formats that need them."""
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
            original = Original(name, output.input_of(name), password, pool, document.is_from)
            publisher = Publisher(document, formats, options, original)
            failed = document.failures()
            publisher.write_all(failed, remove_others=False)
            written = set(document.numbers()) - failed.keys() - publisher.damaged.keys()
            yield Exported(name, len(written), publisher.damaged, publisher.unwritten)
