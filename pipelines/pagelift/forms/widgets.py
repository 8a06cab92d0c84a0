"""Read the form fields that a fillable PDF declares."""

from __future__ import annotations

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.annotations import in_drawing_order, is_switched_off, xref_of
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.blending import is_blank
from pagelift.records.items import Field
from pagelift.records.upright import UprightPage

_BUTTONS = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_ENTRIES = (pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.PDF_WIDGET_TYPE_COMBOBOX, pymupdf.PDF_WIDGET_TYPE_LISTBOX)


def read_fields(canvas: PdfCanvas, upright: UprightPage) -> list[Field]:
    """Return the page's visible form fields. A partly hidden value is reduced to its visible part."""
    fields, page = [], canvas.page
    if not page.first_widget:
        return []
    covers = _covers_by_field(canvas) if page.first_annot else {}
    for widget in page.widgets(types=_BUTTONS + _ENTRIES):
        box = Box(*widget.rect * page.rotation_matrix * canvas.matrix)
        if is_switched_off(page, widget.xref) or not box.area or not canvas.bounds.holds_centre_of(box):
            upright.has_unseen_text |= widget.field_type in _ENTRIES and bool(widget.field_value)
            continue
        is_under_a_cover = any(cover.holds_centre_of(box) for cover in covers.get(widget.xref, ()))
        if is_under_a_cover and is_blank(upright.preview[window(box)]):
            upright.has_unseen_text = True
            continue
        field = Field(box, name=widget.field_name, label=widget.field_label or "")
        if widget.field_type in _BUTTONS:
            state = _state(widget)
            field.checked, field.value = state is not None, state
        elif not _is_password(widget):
            value = widget.field_value or ""
            field.value = "\n".join(
                (", ".join(value) if isinstance(value, list | tuple) else str(value)).splitlines()
            )
            if canvas.hides_content_in(box, upright.concealed):
                field.value = _shown_part(field.value, box, upright)
        fields.append(field)
    return fields


def _covers_by_field(canvas: PdfCanvas) -> dict[int, list[Box]]:
    """Map each field's object number to the boxes of the annotations that are drawn over it or after it."""
    covers, later = {}, canvas.redactions
    for annotation in reversed(in_drawing_order(canvas.page)):
        if mupdf.pdf_annot_type(annotation) == pymupdf.PDF_ANNOT_WIDGET:
            covers[xref_of(annotation)] = later
        else:
            area = mupdf.pdf_bound_annot(annotation)
            later = [*later, Box(*pymupdf.Rect(area.x0, area.y0, area.x1, area.y1) * canvas.matrix)]
    return covers


def _shown_part(value: str, box: Box, upright: UprightPage) -> str:
    """Return the visible part of a field's value.

    The whole value is kept if all of it shows, since the hidden glyphs may be dots on the page that the field
    covers.
    """
    inside = ([word for word in line.words if box.holds_centre_of(word.box)] for line in upright.lines)
    shown = "\n".join(" ".join(word.text for word in words) for words in inside if words)
    return value if "".join(value.split()) in "".join(shown.split()) else shown


def _is_password(widget: pymupdf.Widget) -> bool:
    is_text = widget.field_type == pymupdf.PDF_WIDGET_TYPE_TEXT
    return bool(is_text and widget.field_flags & pymupdf.PDF_TX_FIELD_IS_PASSWORD)


def _state(widget: pymupdf.Widget) -> str | None:
    """Return the name of a button's displayed state, or None if it is off.

    The field's value is not enough, since the buttons of a group share it.
    """
    kind, shown = widget.parent.parent.xref_get_key(widget.xref, "AS")
    if kind == "name":
        return None if shown == "/Off" else str(shown[1:])
    is_on = widget.field_value not in (None, "", "Off") and widget.on_state() in (True, widget.field_value)
    return str(widget.field_value) if is_on else None
