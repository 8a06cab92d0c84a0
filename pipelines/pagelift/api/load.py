"""Open a stored result as a Document. Nothing is written, and no model runs."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from pagelift.api.document import Document, Origin
from pagelift.config.load import Config, load_settings
from pagelift.config.settings import Settings
from pagelift.document.finish import finished_pages
from pagelift.inputs.outputs import STATE_FOLDER
from pagelift.records.errors import InputError
from pagelift.records.extracted import ExtractedPage
from pagelift.records.page import Page
from pagelift.store.folder import OutputFolder
from pagelift.store.manifest import DOCUMENT
from pagelift.store.owners import Owners
from pagelift.store.page_file import page_from_json
from pagelift.store.reader import StoredPages
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import mode_after
from pagelift.system.windows import is_inside


def load(path: str | os.PathLike[str], config: Config = None, *, password: str | None = None) -> Document:
    """Open one document's folder in an output folder, such as "out/a.pdf", or a copy of its page JSON files.

    Edits to the page JSON files apply. One that is not valid raises InputError.
    Of `config`, only `output` and `lang` apply. `password` is for saving an encrypted input as PDF or HTML.
    """
    folder, settings = Path(os.path.abspath(path)), load_settings(config)  # noqa: PTH100 (links are not followed)
    for root in (parent for parent in folder.parents if (parent / STATE_FOLDER).is_dir()):
        output, name = OutputFolder(root), folder.relative_to(root).as_posix()
        if (stored := StoredDocument(output, name)).numbers():
            return _from_stored(stored, Owners(output).input_of(name), password, settings)
    if files := [file for file in folder.glob("page-*.json") if file.stem.removeprefix("page-").isdecimal()]:
        pages = sorted((ExtractedPage(page=_read_page(file)) for file in files), key=lambda page: page.number)
        figure, origin = partial(_figure_in, folder), Origin(mode=mode_after(files[0]))
        return Document(
            pages[0].page.source,
            finished_pages(pages),
            errors={},
            figure=figure,
            origin=origin,
            settings=settings,
        )
    inside = OutputFolder(folder).documents() if (folder / STATE_FOLDER).is_dir() else []
    hint = (
        f"name one document in it, such as {Path(path, inside[0])}"
        if inside
        else "`pagelift parse -o` writes them"
    )
    raise InputError(f"{path}: no parsed pages are there; {hint}")


def _from_stored(
    stored: StoredDocument, path: str | None, password: str | None, settings: Settings
) -> Document:
    reader = StoredPages(stored)
    pages = list(reader)
    digests = {page.number: manifest.content for page in pages if (manifest := stored.manifest(page.number))}
    origin = Origin(Path(path) if path else None, password, digests, stored.mode, stored.attachment())
    if not settings.lang and (whole := stored.manifest(DOCUMENT)):
        settings = settings.model_copy(update={"lang": whole.language})
    return Document(
        stored.name,
        pages,
        errors=reader.errors,
        figure=stored.figure,
        origin=origin,
        settings=settings,
    )


def _read_page(file: Path) -> Page:
    try:
        return page_from_json(file.read_bytes(), extra="ignore")
    except (OSError, InputError) as error:
        raise InputError(f"{file}: it is not a page's JSON: {error}") from error


def _figure_in(folder: Path, name: str) -> bytes | None:
    return (folder / name).read_bytes() if is_inside(name) and (folder / name).is_file() else None
