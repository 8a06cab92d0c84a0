"""A page's paths are read from its display list."""

import pymupdf
import pytest

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.paths import for_each_path


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_display_list_gives_the_paths_that_the_content_does(rotation):
    document = pymupdf.open()
    page = document.new_page()
    page.draw_rect((50, 100, 300, 200), color=None, fill=(1, 1, 0))
    page.draw_line((50, 300), (300, 300), width=2)
    page.draw_bezier((10, 400), (50, 350), (90, 450), (130, 400))
    page.set_rotation(rotation)
    expected, canvas, found = page.get_cdrawings(), PdfCanvas.of(document, 1), []
    for xref in page.get_contents():  # so that interpreting the page again would find nothing
        document.update_stream(xref, b" ")
    for_each_path(canvas.page, canvas.commands, found.append)
    assert len(expected) == 3
    assert [(path["items"], path.get("width")) for path in found] == [
        (path["items"], path.get("width")) for path in expected
    ]
