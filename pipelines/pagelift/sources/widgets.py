"""A fillable PDF's fields, as the file declares them."""

from __future__ import annotations

import pymupdf

from pagelift.core.geometry import Box
from pagelift.core.items import Field
from pagelift.sources.pdf import PdfCanvas

_BUTTONS = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_ENTRIES = (pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.PDF_WIDGET_TYPE_COMBOBOX, pymupdf.PDF_WIDGET_TYPE_LISTBOX)
_NOT_SHOWN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW


def read_fields(canvas: PdfCanvas) -> list[Field]:
    fields, page = [], canvas.page
    for widget in page.widgets(types=_BUTTONS + _ENTRIES):
        box = Box(*widget.rect * page.rotation_matrix * canvas.matrix)
        kind, flags = page.parent.xref_get_key(widget.xref, "F")
        is_hidden = kind == "int" and int(flags) & _NOT_SHOWN
        if is_hidden or not box.area or not canvas.bounds.holds_centre_of(box):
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
        fields.append(field)
    return fields


def _is_password(widget: pymupdf.Widget) -> bool:
    is_text = widget.field_type == pymupdf.PDF_WIDGET_TYPE_TEXT
    return bool(is_text and widget.field_flags & pymupdf.PDF_TX_FIELD_IS_PASSWORD)


def _state(widget: pymupdf.Widget) -> str | None:
    """The name of the state that it shows, or None if it is off. The buttons of a group share one value."""
    kind, shown = widget.parent.parent.xref_get_key(widget.xref, "AS")
    if kind == "name":
        return None if shown == "/Off" else str(shown[1:])
    is_on = widget.field_value not in (None, "", "Off") and widget.on_state() in (True, widget.field_value)
    return str(widget.field_value) if is_on else None
