"""The visible words of an Office file's XML. This shares no code with the readers that it checks.

Counted: the body, tables, text boxes, footnotes and endnotes; each distinct header and footer once; and the slides
that are not hidden, with their diagrams and speaker's notes. Not counted: deleted and hidden text, comments,
field codes, page numbers, equations and a chart's labels.
"""

from __future__ import annotations

import posixpath
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"  # each of these characters counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_BREAKS = {"p", "h", "br", "cr", "tab", "ptab", "s", "line-break", "noBreakHyphen", "sym", "note", "oMath"}
_BREAKS |= {"footnoteReference", "endnoteReference"}
_UNSEEN = {"del", "moveFrom", "Fallback", "oMath", "rt", "pPr", "rPr", "endParaRPr"}
_UNSEEN_IN_ODF = {
    "tracked-changes",
    "annotation",
    "note-citation",
    "page-number",
    "page-count",
    "desc",
    "title",
}


def words_in(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text.replace("\xad", "")).casefold()))


def visible_words(path: Path) -> Counter[str]:
    """Nothing is counted in a file that is not what its name says."""
    with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        read = {".docx": _word, ".pptx": _slides}.get(path.suffix.lower(), _open_document)
        return words_in(" ".join(read(archive)))
    return Counter()


def _name(node: Element) -> str:
    return node.tag.rpartition("}")[2]


def _attribute(node: Element, name: str) -> str | None:
    return next((value for key, value in node.items() if key.rpartition("}")[2] == name), None)


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """Each relationship's type and target, by its id."""
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.namelist():
        return {}
    return {
        node.attrib["Id"]: (
            node.attrib["Type"].rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, node.attrib["Target"])).lstrip("/"),
        )
        for node in ElementTree.fromstring(archive.read(listing))
    }


def _main_part(archive: zipfile.ZipFile) -> str:
    return dict(_related(archive, "").values())["officeDocument"]


def _text(node: Element, is_unseen: Callable[[Element], bool]) -> str:
    gap = " " * (_name(node) in _BREAKS)
    if _name(node) in _UNSEEN or is_unseen(node):
        return gap
    own = (node.text or "") if _name(node) == "t" else ""
    return gap + own + "".join(_text(child, is_unseen) for child in node) + gap


def _word(archive: zipfile.ZipFile) -> Iterator[str]:
    def is_hidden(node: Element) -> bool:
        vanish = node.find("{*}rPr/{*}vanish") if _name(node) == "r" else None
        return vanish is not None and _attribute(vanish, "val") not in ("0", "false")

    main = _main_part(archive)
    body, related = ElementTree.fromstring(archive.read(main)), _related(archive, main)
    yield _text(body, is_hidden)
    for kind, part in related.values():
        if kind in ("footnotes", "endnotes"):
            marked = {_attribute(mark, "id") for mark in body.iterfind(f".//{{*}}{kind[:-1]}Reference")}
            notes = ElementTree.fromstring(archive.read(part))
            yield from (_text(note, is_hidden) for note in notes if _attribute(note, "id") in marked)
    margins = (part for kind, part in related.values() if kind in ("header", "footer"))
    texts = {_text(ElementTree.fromstring(archive.read(part)), is_hidden) for part in margins}
    yield from (re.sub(r"\b\d{1,3}\b", "", text) for text in texts)


def _slides(archive: zipfile.ZipFile) -> Iterator[str]:
    def is_hidden(node: Element) -> bool:
        own = node.find("./*/{*}cNvPr")
        return node.get("type") == "slidenum" or (own is not None and own.get("hidden") in ("1", "true"))

    main = _main_part(archive)
    slides = _related(archive, main)
    for entry in ElementTree.fromstring(archive.read(main)).iterfind("{*}sldIdLst/{*}sldId"):
        part = slides[next(value for key, value in entry.items() if key.endswith("}id"))][1]
        if (slide := ElementTree.fromstring(archive.read(part))).get("show") in ("0", "false"):
            continue
        yield _text(slide, is_hidden)
        for kind, other in _related(archive, part).values():
            if kind == "diagramData":
                yield _text(ElementTree.fromstring(archive.read(other)), is_hidden)
            elif kind == "notesSlide":
                root = ElementTree.fromstring(archive.read(other))
                shapes = [*root.iterfind(".//{*}spTree/{*}sp"), *root.iterfind(".//{*}Choice/{*}sp")]
                notes = (shape for shape in shapes if shape.find(".//{*}ph[@type='body']") is not None)
                yield from (_text(shape, is_hidden) for shape in notes)


def _open_document(archive: zipfile.ZipFile) -> Iterator[str]:
    root = ElementTree.fromstring(archive.read("content.xml"))
    hidden = {
        _attribute(style, "name")
        for style in root.iterfind(".//{*}style")
        if any(
            _attribute(one, "visibility") == "hidden" or _attribute(one, "display") == "none" for one in style
        )
    }

    def text(node: Element) -> str:
        if _name(node) in _UNSEEN_IN_ODF or _attribute(node, "style-name") in hidden:
            return ""
        gap = " " * (_name(node) in _BREAKS)
        return gap + (node.text or "") + "".join(text(child) + (child.tail or "") for child in node) + gap

    yield from map(text, root.iterfind("{*}body"))
