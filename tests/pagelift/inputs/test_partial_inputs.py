"""A file of which only a part can be read does not pass for whole."""

import tarfile

import pymupdf
import pytest
from PIL import Image

from tests.helpers import numbered_pdf, pages_of, report_of, run, text_of, text_png


def pages_before_their_contents(count):
    """As many writers lay a PDF out."""
    kids = " ".join(f"{4 + index} 0 R" for index in range(count))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {count}/Kids[{kids}]/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    page = "<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>"
    objects += [page.format(4 + count + index) for index in range(count)]
    for number in range(1, count + 1):
        text = f"BT /F 12 Tf 72 500 Td (Sheet {number} begins) Tj 0 -14 Td (and sheet {number} ends.) Tj ET"
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    return ("%PDF-1.4\n" + "".join(f"{n} 0 obj\n{o}\nendobj\n" for n, o in enumerate(objects, 1))).encode()


@pytest.mark.parametrize(
    ("cut_at", "failed"), [(b"8 0 obj", [2, 3]), (b"(and sheet 2", [2, 3]), (b"endobj\n9 0", [3])]
)
def test_pages_whose_content_was_cut_off_fail(cut_at, failed, tmp_path):
    whole = pages_before_their_contents(3)
    (tmp_path / "a.pdf").write_bytes(whole[: whole.index(cut_at)])
    run("parse", tmp_path / "a.pdf", "-o", tmp_path / "out", status=1)
    entry = report_of(tmp_path / "out")["a.pdf"]
    assert [error["page"] for error in entry["errors"]] == failed
    assert "cut short" in entry["errors"][0]["message"]
    assert "sheet 1 ends" in (tmp_path / "out" / "a.pdf" / "document.md").read_text()


def test_a_pdf_that_lacks_only_its_index_is_whole(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pages_before_their_contents(3))
    assert [page["warnings"] for page in pages_of(tmp_path / "a.pdf")] == [[], [], []]


def test_a_page_whose_scan_was_cut_off_fails(tmp_path):
    with pymupdf.open() as document:
        document.new_page().insert_image((0, 0, 595, 150), filename=text_png(tmp_path / "a.png", "Ferry"))
        whole = document.tobytes()
    (tmp_path / "a.pdf").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in run("parse", tmp_path / "a.pdf", status=1).stderr


@pytest.mark.parametrize("kind", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_an_archive_of_pdfs_is_no_pdf(kind, tmp_path):
    with tarfile.open(tmp_path / "both.tar", "w", format=kind) as archive:
        for name in ("a.pdf", "b.pdf"):
            archive.add(numbered_pdf(tmp_path / name, 1), name)
    assert "an archive (TAR)" in run("parse", tmp_path / "both.tar", status=1).stderr


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_each_frame_of_an_animation_is_a_page(suffix, tmp_path):
    texts = ["North quay", "South quay"]
    first, second = (Image.open(text_png(tmp_path / f"{text}.png", text)) for text in texts)
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[second])
    assert [text_of(page) for page in pages_of(tmp_path / f"a.{suffix}")] == texts
