"""A scan's script is found without --lang. The other recognisers have no test weights, so one stands in for them."""

import shutil

import pymupdf
import pytest

from tests.helpers import MODELS, PROSE, pages_of, parse_here, text_of, write_pdf
from tests.pagelift.ocr.scans import page_with, pixels_of, saved, scanned

GREEK_MODEL = "el_PP-OCRv5_mobile_rec"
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


def with_greek_stand_in(models_with):
    """PP-OCRv6 has most Greek letters and PP-OCRv4 few, so the first stands in for the Greek model."""
    models = models_with("PP-OCRv6_small_det", "PP-OCRv4_mobile_rec")
    folder = shutil.copytree(MODELS / "PP-OCRv6_small_rec", models / GREEK_MODEL)
    config = folder / "inference.yml"
    config.write_bytes(config.read_bytes().replace(b"PP-OCRv6_small_rec", folder.name.encode()))
    return models


def test_the_scripts_recogniser_reads_that_page_and_no_other(tmp_path, models_with):
    models = with_greek_stand_in(models_with)
    files = [scan(tmp_path / "a", SENTENCES["Greek"]), scan(tmp_path / "b", PROSE)]
    greek, english = pages_of(*files, "--models-dir", models, "-j", "1")
    assert [page["stages"]["rec"]["model"] for page in (greek, english)] == [
        GREEK_MODEL,
        "PP-OCRv4_mobile_rec",
    ]
    assert "πρωιν" in text_of(greek)


def test_single_ideographs_on_an_english_page_are_kept(tmp_path):
    days = dict(zip(["Monday", "Tuesday", "Friday", "Saturday"], "月火金土", strict=True))
    rows = "".join(
        f"<tr><td style='width: 120pt'>{day}</td><td>{sign}</td></tr>" for day, sign in days.items()
    )
    text = text_of(scanned(page_with(f"<p>{PROSE}</p><p>Price: 35万</p><table>{rows}</table>"), tmp_path))
    assert [part for part in ("35万", *days.values()) if part not in text] == []


def test_each_script_of_single_lines_names_its_missing_recogniser(tmp_path):
    lines = ["Адрес: улица Ленина, 14, Москва", "Office: 서울특별시 중구 세종대로 110"]
    html = "".join(f"<p>{text}</p>" for text in (PROSE * 4, *lines))
    said = " ".join(scanned(page_with(html), tmp_path).warnings)
    assert "1 line in Cyrillic script" in said and "cyrillic_PP-OCRv5_mobile_rec" in said
    assert "1 line in Korean script" in said and "korean_PP-OCRv5_mobile_rec" in said


def test_a_scan_that_is_pasted_into_a_pdf_names_its_missing_recogniser(tmp_path):
    picture = saved(
        pixels_of(page_with(f"<p>{PROSE * 2}</p><p>Адрес: улица Ленина, 14, Москва</p>", 120)), tmp_path
    )
    with pymupdf.open(write_pdf(tmp_path / "a.pdf", PROSE * 3)) as document:
        document[0].insert_image((72, 300, 492, 420), filename=picture)
        document.save(tmp_path / "b.pdf")
    assert "1 line in Cyrillic script" in parse_here(tmp_path / "b.pdf").warnings[0]


def test_a_single_line_is_read_by_its_scripts_recogniser(tmp_path, models_with):
    html = f"<p>{PROSE * 4}</p><p>Το πρωινό δρομολόγιο για Ρόδο, όροφος δύο</p>"
    picture = saved(pixels_of(page_with(html, 140), 200), tmp_path)
    (page,) = pages_of(picture, "--models-dir", with_greek_stand_in(models_with), "-j", "1")
    assert "πρωιν" in text_of(page) and "morning ferry" in text_of(page)
    models = [page["stages"][name]["model"] for name in ("rec", "rec (Greek)")]
    assert models == ["PP-OCRv4_mobile_rec", GREEK_MODEL]
