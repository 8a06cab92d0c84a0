"""Searchable PDFs are read with PDFium and Poppler, so that MuPDF does not vouch for its own work."""

import re
import shutil
import subprocess

import numpy as np
import pymupdf
import pypdfium2
import pytest
from PIL import Image, ImageOps

import pagelift
from tests.helpers import CASES, SAMPLES, numbered_pdf, run, text_png

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
WORDS = {"Harbour": (72, 120), "timetable": (300, 120), "Lighthouse": (72, 400), "412,000": (380, 640)}
SLACK = 3  # points


@pytest.fixture(scope="module")
def parser():
    with pagelift.Parser(workers=1) as parser:
        yield parser


def original_page():
    """A page of scattered words among lines of prose, and each word's box."""
    sheet = pymupdf.open().new_page()
    for word, place in WORDS.items():
        sheet.insert_text(place, word, fontsize=14)
    for row in range(6):
        sheet.insert_text(
            (72, 200 + 18 * row), "The morning ferry carried more passengers than ever.", fontsize=12
        )
    return sheet, {word: sheet.search_for(word)[0] for word in WORDS}


def scan_pdf(path, turned=0, rotation=0, crop=None, old_layer=None):
    """The scan lies `turned` on its page. Returns where a viewer shows each word."""
    sheet, boxes = original_page()
    size = sheet.rect * pymupdf.Matrix(turned)
    with pymupdf.open() as document:
        page = document.new_page(width=size.width, height=size.height)
        if old_layer == "under":
            page.insert_text((72, 120), "Harhovr tirnetab1e rubbish " * 12, fontsize=3)
        page.insert_image(page.rect, pixmap=sheet.get_pixmap(dpi=150, colorspace="gray"), rotate=-turned)
        if old_layer == "invisible":
            page.insert_text((72, 120), "Harhovr tirnetab1e rubbish", render_mode=3)
            page.insert_text((72, 800), "Received")
        page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(70, 100, 140, 125), "uri": "https://a.b/"}
        )
        document.set_toc([[1, "Start", 1]])
        matrix = pymupdf.Matrix(turned) * pymupdf.Matrix(1, 0, 0, 1, -size.x0, -size.y0)
        if crop:
            page.set_cropbox(crop)
            matrix *= pymupdf.Matrix(1, 0, 0, 1, -crop[0], -crop[1])
        page.set_rotation(rotation)
        shown = page.rect * ~pymupdf.Matrix(rotation)
        turn = pymupdf.Matrix(rotation)
        corner = pymupdf.Rect(0, 0, shown.width, shown.height) * turn
        document.save(path, deflate=True)
    return {word: box * matrix * turn + (-corner.x0, -corner.y0) * 2 for word, box in boxes.items()}


def poppler_words(path, *options):
    listing = subprocess.run(
        ["pdftotext", "-bbox", "-cropbox", *options, path, "-"], capture_output=True, text=True
    )
    assert listing.stderr == ""
    found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', listing.stdout)
    return [(word, pymupdf.Rect(*map(float, box))) for *box, word in found]


def pdfium_hits(path, word):
    """What a search highlights, on the first page as it is shown."""
    page = pypdfium2.PdfDocument(path)[0]
    text, (width, height), hits = page.get_textpage(), page.get_size(), []
    to_screen = pypdfium2.PdfPosConv(page, (0, 0, round(width * 10), round(height * 10), 0))
    search = text.search(word)
    while hit := search.get_next():
        assert text.count_rects(*hit)
        left, bottom, right, top = text.get_rect(0)
        hits.append(
            pymupdf.Rect(to_screen.to_bitmap(left, top), to_screen.to_bitmap(right, bottom)).normalize() / 10
        )
    return hits


def pixels(path, scale=1.0, number=0):
    return pypdfium2.PdfDocument(path)[number].render(scale).to_numpy()


def searchable(parser, source, folder, **options):
    parser.convert(source, **options).save(folder / "searchable.pdf")
    return folder / "searchable.pdf"


def is_near(found, expected):
    return max(abs(a - b) for a, b in zip(found, expected, strict=True)) < 2 * SLACK


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"turned": 90},
        {"turned": 270, "rotation": 90, "crop": (30, 20, 800, 580)},
        {"old_layer": "invisible"},
        {"old_layer": "under"},
    ],
    ids=str,
)
def test_a_scans_words_are_found_at_their_places_and_nothing_else_changes(parser, tmp_path, layout):
    scan = tmp_path / "scan.pdf"
    places = scan_pdf(scan, **layout)
    result = searchable(parser, scan, tmp_path)
    by_poppler = poppler_words(result)
    for word, place in places.items():
        (hit,), (box,) = pdfium_hits(result, word), [box for text, box in by_poppler if text == word]
        assert is_near(hit, place) and is_near(box, place), word
    words = [word for word, _ in by_poppler]
    assert " ".join(words).count("The morning ferry carried more passengers than ever.") == 6
    assert "rubbish" not in words and words.count("Received") == (layout.get("old_layer") == "invisible")
    assert (
        "The morning ferry carried more" in pypdfium2.PdfDocument(result)[0].get_textpage().get_text_range()
    )
    assert np.array_equal(pixels(result), pixels(scan))
    assert result.stat().st_size < scan.stat().st_size + 5000
    with pymupdf.open(result) as document:
        assert (document.get_toc(), [link["uri"] for link in document[0].links()]) == (
            [[1, "Start", 1]],
            ["https://a.b/"],
        )


@pytest.mark.parametrize("name", ["exif_rotated.jpg", "g4_multipage.tiff", "palette.gif"])
def test_an_image_becomes_a_page_with_the_same_pixels(parser, tmp_path, name):
    result = searchable(parser, CASES / name, tmp_path)
    with Image.open(CASES / name) as image:
        frames, shown = (
            image.n_frames if name.endswith("tiff") else 1,
            ImageOps.exif_transpose(image).convert("L"),
        )
    document = pypdfium2.PdfDocument(result)
    drawn = document[0].render(shown.width / document[0].get_width() - 1e-6, grayscale=True).to_pil()
    assert (len(document), drawn.size) == (frames, shown.size)
    assert np.abs(np.asarray(drawn, int) - np.asarray(shown, int)).mean() < 1
    assert all(len(page.get_textpage().get_text_range().split()) > 3 for page in document)
    assert result.stat().st_size < 1.5 * (CASES / name).stat().st_size + 6000


def test_a_sideways_picture_is_shown_upright(parser, tmp_path):
    Image.open(SAMPLES / "scan.jpg").rotate(90, expand=True).save(tmp_path / "sideways.png")
    with pymupdf.open(searchable(parser, tmp_path / "sideways.png", tmp_path)) as document:
        page = document[0]
        title = page.search_for("Delivery note")[0] * page.rotation_matrix
        assert title.width > title.height and title.y1 < page.rect.height / 3


def test_the_words_of_a_skewed_scan_stay_whole(parser, tmp_path):
    document = parser.convert(CASES / "scan_skew_3deg.pdf")
    document.save(tmp_path / "a.pdf")
    assert sorted(word for word, _ in poppler_words(tmp_path / "a.pdf")) == sorted(document.to_text().split())
    assert pdfium_hits(tmp_path / "a.pdf", "after four months")


def test_visible_text_with_a_wrong_map_gives_way_to_what_ocr_read(parser, tmp_path):
    source = CASES / "tounicode_shifted.pdf"
    result = searchable(parser, source, tmp_path)
    assert [word for word, _ in poppler_words(result)][:4] == ["Harbor", "Ferry", "Service", "Review"]
    assert (
        pypdfium2.PdfDocument(result)[0]
        .get_textpage()
        .get_text_range()
        .strip()
        .startswith("Harbor Ferry Service")
    )
    assert np.array_equal(pixels(result), pixels(source))


def test_chinese_is_found_with_no_spaces_put_into_it(parser, tmp_path):
    document = parser.convert(SAMPLES / "chinese.jpg")
    document.save(tmp_path / "a.pdf")
    line = next(line for block in document.pages[0].blocks for line in block.lines if len(line.text) > 20)
    (hit,) = pdfium_hits(tmp_path / "a.pdf", line.text[:6])
    scale = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_width() / document.pages[0].width
    assert is_near(hit.tl, pymupdf.Point(line.bbox[:2]) * scale)
    assert any(line.text[:6] in word for word, _ in poppler_words(tmp_path / "a.pdf"))


def test_a_born_digital_pdf_is_left_as_it_is_and_its_text_is_never_doubled(parser, tmp_path):
    sheet, _ = original_page()
    sheet.parent.save(tmp_path / "a.pdf")
    assert searchable(parser, tmp_path / "a.pdf", tmp_path).read_bytes() == (tmp_path / "a.pdf").read_bytes()
    pagelift.convert(tmp_path / "a.pdf", {"ocr": "always"}).save(tmp_path / "b.pdf")
    assert len(pdfium_hits(tmp_path / "b.pdf", "Lighthouse")) == 1


def test_a_long_encrypted_scan_keeps_its_password_and_gets_text_on_the_pages_that_were_parsed(
    parser, tmp_path
):
    picture = text_png(tmp_path / "label.png", "Mooring rope")
    with pymupdf.open() as document:
        for _ in range(45):
            document.new_page(width=320, height=80).insert_image((0, 0, 320, 80), filename=picture)
        document.save(
            tmp_path / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="key", owner_pw="own"
        )
    result = searchable(parser, tmp_path / "a.pdf", tmp_path, pages="2,44", password="key")
    with pytest.raises(pypdfium2.PdfiumError, match="password"):
        pypdfium2.PdfDocument(result)
    texts = [page.get_textpage().get_text_range().strip() for page in pypdfium2.PdfDocument(result, "key")]
    assert {number: text for number, text in enumerate(texts, 1) if text} == {
        2: "Mooring rope",
        44: "Mooring rope",
    }


def test_export_gives_the_same_file_as_parse_and_says_when_the_input_is_gone(tmp_path):
    picture = text_png(tmp_path / "a.png", "Mooring rope")
    run("parse", picture, "-o", tmp_path / "one", "-f", "pdf")
    run("parse", picture, "-o", tmp_path / "two")
    run("export", tmp_path / "two", "-f", "pdf")
    first, second = (tmp_path / folder / "a.png" / "searchable.pdf" for folder in ("one", "two"))
    assert first.read_bytes() == second.read_bytes()
    text_png(picture, "Another text")
    assert (
        "has changed since it was parsed" in run("export", tmp_path / "two", "-f", "pdf,txt", status=1).stderr
    )
    picture.unlink()
    assert (
        "searchable.pdf can't be made: the input is no"
        in run("export", tmp_path / "two", "-f", "pdf", status=1).stderr
    )
    assert first.read_bytes() == second.read_bytes()
    assert (second.parent / "document.txt").read_text() == "Mooring rope\n"


def test_a_pdf_that_cannot_be_made_is_the_inputs_error_and_costs_no_other_format(tmp_path):
    scan_pdf(tmp_path / "b.pdf")
    run("parse", tmp_path / "b.pdf", "-o", tmp_path / "out")
    numbered_pdf(tmp_path / "b.pdf", 1)
    done = run("export", tmp_path / "out", "-f", "pdf,txt", status=1)
    assert "searchable.pdf can't be made" in done.stderr
    assert "has changed" in done.stderr
    assert "Lighthouse" in (tmp_path / "out" / "b.pdf" / "document.txt").read_text()


def test_pages_stored_without_their_words_get_a_layer_from_their_lines(tmp_path):
    places = scan_pdf(tmp_path / "a.pdf", turned=90)
    run("parse", tmp_path / "a.pdf", "-o", tmp_path / "out")
    (stored,) = (tmp_path / "out" / ".pagelift").glob("*/1.extracted")
    stored.write_text(re.sub(r',"ocr_words":.*', "}", stored.read_text()))
    run("export", tmp_path / "out", "-f", "pdf")
    (hit,) = pdfium_hits(tmp_path / "out" / "a.pdf" / "searchable.pdf", "Lighthouse")
    assert is_near(hit, places["Lighthouse"])
