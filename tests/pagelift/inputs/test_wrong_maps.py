"""Glyphs that a font's map gets wrong are read by OCR, or else the page says so."""

import pymupdf
import pytest

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.ocr.mending import glyphs
from tests.helpers import PROSE, parse_here, text_of

UNMAPPED = "\ufffd"
CODE = ["for (item : items) {", "    total += item.price * rate;", "    count[item.kind] = next(count);", "}"]


def text_warnings(page):
    """The page model is unsure whether a lone line is a heading, which is not what these tests are about."""
    return [warning for warning in page.warnings if not warning.startswith("check ")]


def mapped(path, lines, wrong, font="tiro", prose=3):
    """A page of prose, and then these lines in a font that maps the characters in `wrong` to other text."""
    with pymupdf.open() as document:
        page, face = document.new_page(), pymupdf.Font(font)
        page.insert_textbox((72, 100, 520, 220), PROSE * prose)
        page.insert_font("own", fontbuffer=face.buffer)
        page.insert_text((72, 260), lines, fontname="own", fontsize=12)
        xref = next(entry[0] for entry in page.get_fonts() if entry[4] == "own")
        codes = {shown: wrong.get(shown, shown).encode("utf-16-be").hex() for shown in "".join(lines)}
        pairs = " ".join(
            f"1 beginbfchar <{face.has_glyph(ord(shown)):04x}> <{code}> endbfchar"
            for shown, code in codes.items()
        )
        cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {pairs} endcmap"
        document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
        document.save(path)
    return path


def renamed(path, name):
    """Give the second font of a page from `mapped` this name."""
    with pymupdf.open(path) as document:
        own = next(entry[0] for entry in document[0].get_fonts() if entry[4] == "own")
        descendant = int(document.xref_get_key(own, "DescendantFonts")[1].strip("[ ").split()[0])
        for xref in (own, descendant):
            document.xref_set_key(xref, "BaseFont", f"/{name}")
        document.save(path.with_stem("renamed"))
    return path.with_stem("renamed")


def last_line(path, **config):
    return parse_here(path, **config).blocks[-1].lines[-1]


@pytest.mark.parametrize(
    ("font", "line", "wrong", "read"),
    [
        ("tibi", "Red, green, and blue boats, too", {",": UNMAPPED}, None),
        ("tiro", "Der Maßstab ist groß genug", {"ß": UNMAPPED}, None),
        ("cjk", "开发规范", dict.fromkeys("开发规范", UNMAPPED), None),
        ("tiro", "Recent e\ufb00orts have paid o\ufb00", {"\ufb00": "↵"}, "Recent efforts have paid off"),
        ("tiro", "The next \ufb01ve days", {"\ufb01": "\x1c"}, "The next five days"),
        ("cjk", "e\ufb03cient tra\ufb03c", dict.fromkeys("\ufb03cei", UNMAPPED), "efficient traffic"),
        ("helv", "Go forth and test", {" ": "#"}, None),
        ("helv", "See page 8 of the up-to-date list", {" ": "#", "-": "8"}, None),
        ("tiro", "The lazy breeze dozed", {"z": " "}, None),
        ("helv", "Pay 170 or 275 by Friday", {"7": "\xa0"}, None),
        ("tiro", "It fell to \u221212 degrees", {"\u2212": " "}, None),
        ("cjk", "print(a␣+␣b)", {"␣": " "}, "print(a + b)"),
        ("helv", "Go·forth·and·test", {"·": " "}, "Go forth and test"),
        ("tiit", "a nervous man", dict(zip("anervousm", "xzwcmrsvn", strict=True)), None),
        ("hebo", "HARBOUR", dict(zip("HARBOU", "XZTLKV", strict=True)), None),
        ("cjk", "利用网卡", {"利": "利\uf9dd", "用": "\u2f64用", "网": "\u2f79网"}, None),
        ("helv", "Translated by the board", {"T": "h"}, None),
        ("tiro", "Er las Filips Fragebogen", {"E": "ź", "F": "Ż"}, None),
        ("helv", "Giving nothing to non-voting members", {"-": "g"}, None),
        ("cjk", "这个端口", {"口": "\u2f1c"}, None),
        ("cjk", "他又来了", {"又": "\u2f1c"}, None),
        ("cjk", "门前常见长页", {"门": "\u2ed4", "见": "\u2ec5", "长": "\u2ed3", "页": "\u2eda"}, None),
        ("tiro", "An off-chain ledger", {"-": "-\xad\u2010"}, None),
    ],
)
def test_the_text_is_what_the_glyphs_show(font, line, wrong, read, tmp_path):
    page = parse_here(mapped(tmp_path / "a.pdf", [line], wrong, font))
    last = page.blocks[-1].lines[-1]
    assert (last.text, last.origin, text_warnings(page)) == (read or line, "pdf", [])


def test_a_gap_after_an_unmapped_letter_is_a_space(tmp_path):
    with pymupdf.open(mapped(tmp_path / "a.pdf", ["DerFußist"], {"ß": UNMAPPED})) as document:
        xref, face = document[0].get_contents()[-1], pymupdf.Font("tiro")
        content = document.xref_stream(xref)
        for last in "rß":
            code = f"{face.has_glyph(ord(last)):04x}".encode()
            content = content.replace(code, code + b">-250<", 1)
        document.update_stream(xref, content)
        assert read_text_layer(PdfCanvas.of(document, 1)).lines[-1].text == "Der Fuß ist"


def test_a_page_with_a_right_map_needs_no_ocr(tmp_path):
    page = parse_here(mapped(tmp_path / "a.pdf", ["McDonald's iPhone, R&D and the 5th of 11 items"], {}))
    assert "rec" not in page.stages


@pytest.mark.parametrize("prose", [0, 3])
def test_a_listing_in_an_unmapped_font_keeps_its_punctuation_and_indentation(prose, tmp_path):
    path = mapped(tmp_path / "a.pdf", CODE, dict.fromkeys("".join(CODE), UNMAPPED), "cour", prose)
    lines = [line for block in parse_here(path).blocks for line in block.lines][-4:]
    assert [(line.text, line.origin) for line in lines] == [(line.strip(), "pdf") for line in CODE]
    assert lines[1].bbox[0] - lines[0].bbox[0] == pytest.approx(4 * 7.2, abs=0.5)


def test_text_that_is_mapped_to_dingbats_is_read_by_ocr(tmp_path):
    dingbats = {chr(ord("a") + at): chr(0x2740 + at) for at in range(26)}
    lines = ["The quick survey of the harbour found that most boats", "were moored safely during the winter."]
    page = parse_here(mapped(tmp_path / "a.pdf", lines, dingbats, prose=0))
    assert text_of(page).split() == " ".join(lines).split()


def test_without_the_models_a_page_with_a_wrong_font_is_kept_and_says_so(models_with, monkeypatch, tmp_path):
    monkeypatch.delenv("PAGELIFT_MODELS_DIR", raising=False)
    path = mapped(tmp_path / "a.pdf", CODE, dict.fromkeys("".join(CODE), UNMAPPED), "cour")
    page = parse_here(path, models_dir=str(models_with()))
    assert PROSE.strip() in text_of(page)
    assert "the text layer looks wrong; `pagelift models pull` gets the OCR models" in page.warnings


def test_a_wrong_character_that_cannot_be_read_is_reported(tmp_path):
    path = mapped(tmp_path / "a.pdf", ["Die Straßen sind leer"], {"ß": "↵"})
    assert parse_here(path, ocr="never").warnings == ["the text layer gives a wrong character for 1 glyph"]
    assert text_warnings(parse_here(path)) == []


def test_a_script_that_no_recogniser_here_reads_is_reported_and_not_guessed(tmp_path):
    lines = ["Быстрая проверка гавани показала, что большинство", "лодок благополучно пережили долгую зиму."]
    page = parse_here(mapped(tmp_path / "a.pdf", lines, dict.fromkeys("".join(lines), UNMAPPED)))
    assert any("could not be read" in warning or "Cyrillic" in warning for warning in page.warnings)
    assert not [
        line for block in page.blocks for line in block.lines if line.origin == "pdf" and line.bbox[1] > 240
    ]


@pytest.mark.parametrize(
    ("drawn", "wrong", "read"),
    [
        ("αβγδ", dict(zip("αβγδ", ["ت", "لا", "ك", "ش"], strict=True)), "شكلات"),
        ("αβγδ", dict(zip("αβγδ", ["ت", "ال", "ك", "ش"], strict=True)), "شكلات"),
        ("αβγδ", dict(zip("αβγδ", "הðתמ", strict=True)), "מתנה"),
    ],
)
def test_ligatures_and_undecoded_letters_in_right_to_left_words(drawn, wrong, read, tmp_path):
    with pymupdf.open(mapped(tmp_path / "a.pdf", [drawn], wrong, prose=0)) as document:
        assert [line.text for line in read_text_layer(PdfCanvas.of(document, 1)).lines] == [read]


def test_a_text_font_that_is_named_like_a_font_of_pictures(tmp_path):
    line = "He speaks at government and private events"
    path = renamed(mapped(tmp_path / "a.pdf", [line], {}), "Wingdings-Regular")
    assert last_line(path, ocr="never").text == line


@pytest.mark.parametrize(
    ("name", "drawn", "wrong", "read"),
    [
        ("MT-Extra", "L", {"L": "\uf04c"}, "⋯"),
        ("AdvSPRING-R", "123", {}, "Springer"),
        ("LpMapIcon2010", "ú", {}, UNMAPPED),
        ("Lexicon", "ú", {}, "ú"),
    ],
)
def test_fonts_of_signs_are_known_by_their_names(name, drawn, wrong, read, tmp_path):
    with pymupdf.open(renamed(mapped(tmp_path / "a.pdf", [drawn], wrong, "cjk"), name)) as document:
        assert read_text_layer(PdfCanvas.of(document, 1)).lines[-1].text == read


@pytest.mark.parametrize("is_unmapped", [True, False])
def test_cambria_maths_glyphs_are_known_by_their_numbers(is_unmapped, tmp_path):
    face = pymupdf.Font("cjk")  # it has enough glyphs
    by_number = {face.has_glyph(code): chr(code) for code in range(0x3000, 0x6000)}
    wrong = {
        by_number[number]: UNMAPPED if is_unmapped else chr(number) for number in (3493, 4666, 3036, 4667)
    }
    path = renamed(mapped(tmp_path / "a.pdf", ["".join(wrong)], wrong, "cjk"), "CambriaMath")
    with pymupdf.open(path) as document:
        assert read_text_layer(PdfCanvas.of(document, 1)).lines[-1].text == "√(𝑖)"


def test_a_glyph_that_is_read_with_certainty_is_not_read_again(tmp_path, monkeypatch):
    read, recognise = [], glyphs.recognise
    monkeypatch.setattr(glyphs, "recognise", lambda *given: read.extend(given[2]) or recognise(*given))
    lines = ["港口委员会今天开会", "通过了港口的预算", "两艘渡轮进入港口"]
    assert lines[-1] in text_of(parse_here(mapped(tmp_path / "a.pdf", lines, {"港": UNMAPPED}, "cjk")))
    assert len(read) == 1
