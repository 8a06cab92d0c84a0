"""The searchable PDF gives away no more than it must, and says what it still holds."""

import io

import pymupdf
import pytest
from PIL import ExifTags, Image

from pagelift.writers.searchable import steps
from pagelift.writers.searchable.jpeg import without_metadata
from tests.helpers import CASES, numbered_pdf, run, text_png


def searchable(source, tmp_path):
    said = run("parse", source, "-o", tmp_path / "out", "-f", "pdf").stderr
    return (tmp_path / "out" / source.name / "searchable.pdf").read_bytes(), said


def photo(tmp_path, name, **options):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"my home"
    picture = Image.open(text_png(tmp_path / "a.png", "North quay"))
    picture.save(tmp_path / name, exif=exif, comment="my home", xmp=b"my home", **options)
    assert b"my home" in (tmp_path / name).read_bytes()
    return tmp_path / name


def test_a_photos_position_is_not_copied(tmp_path):
    with pymupdf.open(stream=searchable(photo(tmp_path, "a.jpg"), tmp_path)[0]) as document:
        assert b"my home" not in document.xref_stream_raw(document[0].get_images()[0][0])


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"keep_rgb": True}]
)
def test_a_jpeg_loses_its_metadata_and_its_trailer_but_no_pixel(options, tmp_path):
    jpeg = photo(tmp_path, "a.jpg", **options).read_bytes()
    stripped = without_metadata(jpeg + jpeg)
    assert b"my home" not in stripped
    assert Image.open(io.BytesIO(stripped)).tobytes() == Image.open(io.BytesIO(jpeg)).tobytes()


def test_text_that_was_left_out_is_warned_of(tmp_path):
    assert "still holds hidden or redacted text" in searchable(CASES / "hidden_words.pdf", tmp_path)[1]
    assert "warning" not in searchable(numbered_pdf(tmp_path / "a.pdf", 1), tmp_path)[1].lower()


@pytest.mark.parametrize("render_mode", [0, 3])
def test_a_signed_scan_with_text_is_only_added_to_and_warned_of(render_mode, tmp_path):
    with pymupdf.open() as document:
        page = document.new_page(width=320, height=80)
        page.insert_image(page.rect, filename=text_png(tmp_path / "a.png", "The ferry leaves at nine"))
        page.insert_text((20, 70), "Copy", render_mode=render_mode)
        document.xref_set_key(document.pdf_catalog(), "Perms", "<</DocMDP<</Type/Sig/ByteRange[0 1 2 3]>>>>")
        document.save(tmp_path / "a.pdf")
    content, said = searchable(tmp_path / "a.pdf", tmp_path)
    assert content.startswith((tmp_path / "a.pdf").read_bytes())
    assert "ferry" in pymupdf.open(stream=content)[0].get_text()
    assert "signed" in said


@pytest.mark.parametrize("before_a_block_ends", [0, 4, 10])
def test_a_signature_is_found_wherever_it_lies_in_a_large_file(before_a_block_ends, tmp_path):
    file, filling = tmp_path / "a.pdf", b" " * (steps._BLOCK - before_a_block_ends)
    file.write_bytes(filling + b"/ByteRange[0 1 2 3]")
    assert steps._is_signed(file)
    file.write_bytes(filling + b"/ByteCount[0 1 2 3]")
    assert not steps._is_signed(file)
