"""Ways of drawing that Ghostscript, Word and publishers' typesetting systems have."""

import pymupdf
import pytest

from pagelift.writers.markdown import page_markdown
from tests.helpers import PROSE, parse_here, run, text_of


def new_page():
    page = pymupdf.open().new_page()
    page.insert_textbox((72, 100, 520, 180), PROSE * 3, fontname="tiro")
    return page


def parsed(page, folder):
    page.parent.save(folder / "a.pdf")
    return parse_here(folder / "a.pdf", ocr="never")


def add_commands(page, commands):
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, page.parent.xref_stream(xref) + commands)


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("URWPalladioL-Ital", "*"),
        ("CMTI10", "*"),
        ("AdvOT8cb2ddbd.I", "*"),
        ("AdvOT8cb2ddbd.B", "**"),
        ("Digital", ""),
    ],
)
def test_a_style_that_only_the_fonts_name_tells(name, mark, tmp_path):
    page = new_page()
    page.insert_text((72, 220), "It is called the", fontname="tiro")
    page.insert_text((142, 220), "Lighthouse", fontname="helv")
    page.insert_text((200, 220), "by those who sail on it every day.", fontname="tiro")
    page.parent.xref_set_key(next(f[0] for f in page.get_fonts() if f[4] == "helv"), "BaseFont", f"/{name}")
    assert f"the {mark}Lighthouse{mark} by" in page_markdown(parsed(page, tmp_path), keep_headers=False)


def test_a_fractions_bar_that_is_one_stretched_pixel(tmp_path):
    page = new_page()
    for x, y, text, font in (
        (260, 220, "y", "tiit"),
        (270, 220, "=", "symb"),
        (286, 212, "t", "tiit"),
        (285, 228, "u", "tiit"),
    ):
        page.insert_text((x, y), text, fontname=font)
    add_commands(page, b"\nq 12 0 0 0.5 282 624.7 cm BI /IM true /W 1 /H 1 /BPC 1 ID \0 EI Q")
    assert r"y=\frac{t}{u}" in page_markdown(parsed(page, tmp_path), keep_headers=False)


def test_footnotes_at_the_foot_of_each_column_whose_marks_have_a_raised_space(tmp_path):
    page = pymupdf.open().new_page()
    page.insert_textbox((72, 100, 290, 640), PROSE * 14 + "The fare was raised by", fontname="tiro")
    page.insert_textbox((310, 100, 528, 640), "a tenth in May. " + PROSE * 14, fontname="tiro")
    notes = [
        (72, 660, "1", "The count leaves out children, who are carried for nothing on"),
        (310, 660, "", "all routes, and those who hold a season ticket."),
        (310, 669, "2", "Two crossings were cancelled for fog."),
    ]
    for x, y, mark, text in notes:
        raised = f"/tiro 5 Tf ({mark}) Tj /tiro 7 Tf ( ) Tj" if mark else "/tiro 7 Tf"
        add_commands(page, f"\nBT {x} {844 - y} Td {raised} -2 Ts ({text}) Tj 0 Ts ET".encode())
    *_, first, second = (
        page_markdown(result := parsed(page, tmp_path), keep_headers=False).strip().split("\n\n")
    )
    assert first == f"<sup>1</sup> {notes[0][3]} {notes[1][3]}"
    assert second == f"<sup>2</sup> {notes[2][3]}"
    assert "raised by a tenth in May" in page_markdown(result, keep_headers=False)


def test_tiny_text_under_a_picture_is_left_out(tmp_path):
    page, stripes = new_page(), pymupdf.Pixmap(pymupdf.csGRAY, 8, 1, bytes([90, 200] * 4), False)
    page.insert_text((80, 320), "hidden keywords", fontsize=3)
    page.insert_image((72, 310, 300, 400), pixmap=stripes, keep_proportion=False)
    page.insert_textbox((72, 420, 520, 500), PROSE, fontname="tiro")
    assert "hidden" not in text_of(parsed(page, tmp_path))


def test_brackets_that_are_drawn_after_what_they_hold(tmp_path):
    page = new_page()
    page.insert_text((72, 220), "The share is", fontname="tiro")
    for x, text in ((132, "a"), (139, "/"), (148, "b"), (156, "+"), (165, "c"), (143, "("), (171, ")")):
        page.insert_text(
            (x, 220), text, fontname="tiit" if text.isalpha() else "symb" if text == "+" else "tiro"
        )
    page.insert_text((180, 220), "in each of the years that follow.", fontname="tiro")
    assert "$a/(b+c)$" in page_markdown(parsed(page, tmp_path), keep_headers=False)


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("is_orphan", [False, True])
def test_tags_that_run_in_a_circle_hang_nothing_and_stay_in_the_searchable_copy(loops, is_orphan, tmp_path):
    """MuPDF walks the whole tree only to find an element's missing parent."""
    page = new_page()
    page.insert_text((72, 220), "The boats of the fleet", fontname="tiro")
    document, contents = page.parent, page.get_contents()[-1]
    document.update_stream(contents, b"/H1 <</MCID 0>> BDC " + document.xref_stream(contents) + b" EMC")
    root, title, table, row = (document.get_new_xref() for _ in range(4))
    document.update_object(
        root, f"<</Type/StructTreeRoot/K[{title} 0 R {table} 0 R]/ParentTree<</Nums[0[{title} 0 R]]>>>>"
    )
    parent = "" if is_orphan else f"/P {root} 0 R"
    document.update_object(title, f"<</S/H1{parent}/Pg {page.xref} 0 R/K 0>>")
    document.update_object(table, f"<</S/Table/P {root} 0 R/K[{row} 0 R]>>")
    document.update_object(row, f"<</S/TR/P {table} 0 R/K[{f'{table} 0 R' if loops else ''}]>>")
    document.xref_set_key(document.pdf_catalog(), "StructTreeRoot", f"{root} 0 R")
    document.xref_set_key(page.xref, "StructParents", "0")
    assert ("heading" in [block.type for block in parsed(page, tmp_path).blocks]) is not (loops and is_orphan)
    run("parse", tmp_path / "a.pdf", "-o", tmp_path / "out", "-f", "pdf", "--ocr", "always")
    with pymupdf.open(tmp_path / "out/a.pdf/searchable.pdf") as copy:
        assert copy.xref_get_key(copy.pdf_catalog(), "StructTreeRoot") == ("xref", f"{root} 0 R")


@pytest.mark.parametrize(
    ("drawn", "actual", "read"),
    [
        (
            "Harbour Lines Limited, 20 Quay Street, Seaside",
            " ",
            "Harbour Lines Limited, 20 Quay Street, Seaside",
        ),
        ("Pier X of the Harbour", "Pier 4 of the Harbour", "Pier 4 of the Harbour"),
    ],
)
def test_a_tags_actual_text_is_taken_unless_it_hides_what_is_drawn(drawn, actual, read, tmp_path):
    page = new_page()
    document = page.parent
    add_commands(page, f"\n/Span <</MCID 0>> BDC BT /tiro 11 Tf 72 600 Td ({drawn}) Tj ET EMC".encode())
    root, span = document.get_new_xref(), document.get_new_xref()
    document.update_object(span, f"<</S/Span/K 0/P {root} 0 R/Pg {page.xref} 0 R/ActualText({actual})>>")
    document.update_object(root, f"<</Type/StructTreeRoot/K[{span} 0 R]/ParentTree<</Nums[0[{span} 0 R]]>>>>")
    document.xref_set_key(document.pdf_catalog(), "StructTreeRoot", f"{root} 0 R")
    document.xref_set_key(page.xref, "StructParents", "0")
    assert text_of(parsed(page, tmp_path)).endswith(read)
