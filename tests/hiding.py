"""A page with a place for a name, and ways to write and hide things on it."""

import pymupdf

from tests.helpers import PROSE, parse_here

BLACK, WHITE, RED = (0, 0, 0), (1, 1, 1), (1, 0, 0)
WORD = pymupdf.Rect(158, 188, 215, 204)


def write(page, colour=BLACK, size=12, **more):
    page.insert_text((160, 200), "Quigley", color=colour, fontsize=size, **more)


def parsed(tmp_path, draw, **config):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), PROSE[:80])
        page.insert_text((72, 200), "The witness is", fontsize=12)
        page.insert_text((220, 200), "from the harbour.", fontsize=12)
        draw(page)
        document.save(tmp_path / "a.pdf")
    return parse_here(tmp_path / "a.pdf", **config)


def add_field(page, value, top):
    field = pymupdf.Widget()
    field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, f"at{top}"
    field.rect, field.field_value, field.text_fontsize = pymupdf.Rect(72, top, 300, top + 20), value, 12
    return page.add_widget(field)


def cover(page, box, colour):
    square = page.add_rect_annot(box)
    square.set_colors(stroke=colour, fill=colour)
    square.update()
