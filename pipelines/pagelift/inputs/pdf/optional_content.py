"""Which of a PDF's layers (optional content groups) are shown."""

from __future__ import annotations

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

_DEEPEST = 8  # levels of a visibility expression, which may refer to itself


def is_layer_hidden(document: mupdf.PdfDocument, layer: mupdf.PdfObj) -> bool:
    """Return whether a group or a membership dictionary is hidden. A missing one counts as shown."""
    return bool(mupdf.ll_pdf_is_ocg_hidden(document.m_internal, None, "View", layer.m_internal))


def simplify_memberships(page: pymupdf.Page) -> None:
    """Rewrite, in memory, each membership dictionary (OCMD) that the page uses to an equivalent with one group.

    MuPDF ignores visibility expressions, and gets the policies AllOn and AnyOff wrong.
    """
    document = mupdf.pdf_document_from_fz_document(page.parent.this)
    groups = _items(mupdf.pdf_dict_getp(mupdf.pdf_trailer(document), "Root/OCProperties/OCGs"))
    if not (group := next(filter(mupdf.pdf_is_dict, groups), None)):
        return
    for layer in _layers_used(mupdf.pdf_load_object(document, page.xref)):
        if mupdf.pdf_to_name(mupdf.pdf_dict_gets(layer, "Type")) == "OCMD":
            policy = "AllOff" if _is_shown(document, layer) == is_layer_hidden(document, group) else "AnyOn"
            mupdf.pdf_dict_dels(layer, "VE")
            mupdf.pdf_dict_puts(layer, "OCGs", group)
            mupdf.pdf_dict_puts(layer, "P", mupdf.pdf_new_name(policy))


def _layers_used(page: mupdf.PdfObj) -> Iterator[mupdf.PdfObj]:
    """Yield the layers used by a page's content and annotations, and by the forms and images they draw."""
    waiting, seen = [page, *_items(mupdf.pdf_dict_gets(page, "Annots"))], set[int]()
    while waiting:
        owner = waiting.pop()
        number = mupdf.pdf_to_num(owner)  # 0 for a direct object
        if not mupdf.pdf_is_dict(owner) or (number and number in seen):
            continue
        seen.add(number)
        resources = mupdf.pdf_dict_gets_inheritable(owner, "Resources")
        yield mupdf.pdf_dict_gets(owner, "OC")
        yield from _values(mupdf.pdf_dict_gets(resources, "Properties"))
        waiting += [mupdf.pdf_dict_getp(owner, "AP/N"), *_values(mupdf.pdf_dict_gets(resources, "XObject"))]


def _is_shown(document: mupdf.PdfDocument, membership: mupdf.PdfObj) -> bool:
    if _items(expression := mupdf.pdf_dict_gets(membership, "VE")):
        return _evaluate(document, expression, _DEEPEST)
    groups = mupdf.pdf_dict_gets(membership, "OCGs")
    on = [not is_layer_hidden(document, one) for one in _items(groups) or [groups] if mupdf.pdf_is_dict(one)]
    by_policy = {"AllOn": all(on), "AnyOff": not all(on), "AllOff": not any(on)}
    return not on or by_policy.get(mupdf.pdf_to_name(mupdf.pdf_dict_gets(membership, "P")), any(on))


def _evaluate(document: mupdf.PdfDocument, expression: mupdf.PdfObj, depth: int) -> bool:
    if not (depth and (items := _items(expression))):
        return not is_layer_hidden(document, expression)
    operator, on = mupdf.pdf_to_name(items[0]), (_evaluate(document, one, depth - 1) for one in items[1:])
    return not any(on) if operator == "Not" else all(on) if operator == "And" else any(on)


def _items(array: mupdf.PdfObj) -> list[mupdf.PdfObj]:
    return [mupdf.pdf_array_get(array, at) for at in range(mupdf.pdf_array_len(array))]


def _values(dictionary: mupdf.PdfObj) -> list[mupdf.PdfObj]:
    return [mupdf.pdf_dict_get_val(dictionary, at) for at in range(mupdf.pdf_dict_len(dictionary))]
