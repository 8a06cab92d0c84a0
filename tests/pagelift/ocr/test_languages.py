"""A scan's script is found without --lang. The other recognisers have no test weights, so one stands in for them."""

import shutil

import pymupdf
import pytest

from tests.helpers import MODELS, PROSE, pages_of, parse_here, text_of, write_pdf

SENTENCES = {
    "Cyrillic": "Утренний паром перевёз этой весной больше пассажиров, чем за любой сезон. ",
    "Greek": "Το πρωινό πλοίο μετέφερε φέτος την άνοιξη περισσότερους επιβάτες από ποτέ. ",
    "Arabic": "نقلت عبارة الصباح هذا الربيع ركابا أكثر من أي موسم منذ افتتاح الخط. ",
    "Devanagari": "सुबह की नौका ने इस वसंत में किसी भी मौसम से अधिक यात्रियों को पहुँचाया। ",
    "Korean": "아침 여객선은 올봄에 항로가 열린 이후 가장 많은 승객을 실어 날랐다. ",
    "Thai": "เรือข้ามฟากเที่ยวเช้า มีผู้โดยสารมากกว่าทุกฤดู นับตั้งแต่เปิดเส้นทาง ",
    "Hebrew": "מעבורת הבוקר הסיעה באביב הזה יותר נוסעים מאשר בכל עונה אחרת. ",
    "Vietnamese": "Chuyến phà buổi sáng mùa xuân này chở được nhiều hành khách hơn mọi mùa trước. ",
}


def scan(folder, sentence):
    with pymupdf.open(write_pdf(folder / "page.pdf", sentence * 5)) as document:
        document[0].get_pixmap(dpi=150, clip=(50, 100, 560, 240)).save(folder / "page.png")
    return folder / "page.png"


@pytest.mark.parametrize("name", SENTENCES)
def test_a_page_that_no_recogniser_here_reads_names_its_language(name, tmp_path):
    assert f"the page seems to be in {name}" in parse_here(scan(tmp_path, SENTENCES[name])).warnings[0]


def test_a_page_that_reads_well_has_no_such_warning(tmp_path):
    assert not parse_here(scan(tmp_path, PROSE)).warnings


def test_the_scripts_recogniser_reads_that_page_and_no_other(tmp_path, models_with):
    """PP-OCRv6 has most Greek letters and PP-OCRv4 few, so the first stands in for the Greek model."""
    models = models_with("PP-OCRv6_small_det", "PP-OCRv4_mobile_rec")
    folder = shutil.copytree(MODELS / "PP-OCRv6_small_rec", models / "el_PP-OCRv5_mobile_rec")
    config = folder / "inference.yml"
    config.write_bytes(config.read_bytes().replace(b"PP-OCRv6_small_rec", folder.name.encode()))
    files = [scan(tmp_path / "a", SENTENCES["Greek"]), scan(tmp_path / "b", PROSE)]
    greek, english = pages_of(*files, "--models-dir", models, "-j", "1")
    assert [page["stages"]["rec"]["model"] for page in (greek, english)] == [
        folder.name,
        "PP-OCRv4_mobile_rec",
    ]
    assert "πρωιν" in text_of(greek)
