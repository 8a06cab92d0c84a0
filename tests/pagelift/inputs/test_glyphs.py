"""The text says what the glyphs show, whatever the font's map or the producer's habits."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelift.records.text.scripts import as_script, on_the_line
from pagelift.writers.csv import as_csv
from pagelift.writers.markdown import page_markdown
from tests.helpers import PRODUCERS, PROSE, parse_here, text_of


def with_map(path, font, shown, mapped_to, before="The change was ", after="4 degrees."):
    """A line with one glyph whose font says that it is `mapped_to`."""
    with pymupdf.open() as document:
        page, face = document.new_page(), pymupdf.Font(font)
        page.insert_font("odd", fontbuffer=face.buffer)
        x = 72 + pymupdf.get_text_length(before)
        page.insert_text((72, 200), before)
        page.insert_text((x, 200), shown, fontname="odd")
        page.insert_text((x + face.text_length(shown), 200), after)
        xref = next(entry[0] for entry in page.get_fonts() if entry[4] == "odd")
        pairs = f"1 beginbfchar <{face.has_glyph(ord(shown)):04x}> <{ord(mapped_to):04x}> endbfchar"
        cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {pairs} endcmap"
        document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
        document.save(path)
    return path


@pytest.mark.parametrize(
    ("font", "shown", "mapped_to"),
    [("tibo", "+", "þ"), ("cobo", "=", "¼"), ("tibi", "±", "6"), ("hebi", "≥", "\ue123"), ("tibo", "−", "K")],
)
def test_a_sign_is_read_from_its_glyph_where_the_map_is_wrong(font, shown, mapped_to, tmp_path):
    page = parse_here(with_map(tmp_path / "a.pdf", font, shown, mapped_to))
    assert (text_of(page), page.warnings) == (f"The change was {shown}4 degrees.", [])


@pytest.mark.parametrize("letter", "yJ2ß")
def test_a_lone_letter_in_another_font_is_left_alone(letter, tmp_path):
    page = parse_here(with_map(tmp_path / "a.pdf", "cobi", letter, letter))
    assert text_of(page) == f"The change was {letter}4 degrees."


def test_a_glyph_that_cannot_be_identified_is_reported(tmp_path):
    page = parse_here(with_map(tmp_path / "a.pdf", "cjk", "龜", "\ue123"), ocr="never")
    assert text_of(page) == "The change was \ufffd4 degrees."
    assert page.warnings == ["1 sign could not be identified, and will show as \ufffd"]


def test_a_ligature_that_is_mapped_to_one_of_its_letters(tmp_path):
    with pymupdf.open() as document:
        page, face = document.new_page(), pymupdf.Font("tiro")
        page.insert_font("own", fontbuffer=face.buffer)
        page.insert_text((72, 200), "The Paci\ufb01c is wide in winter.", fontname="own")
        stream = int(document.xref_get_key(page.get_fonts()[0][0], "ToUnicode")[1].split()[0])
        wrong = f"1 beginbfchar <{face.has_glyph(0xFB01):04x}> <0069> endbfchar endcmap".encode()
        document.update_stream(stream, document.xref_stream(stream).replace(b"endcmap", wrong))
        assert "Paciic" in pymupdf.open(stream=document.tobytes())[0].get_text()
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf")) == "The Pacific is wide in winter."


def test_a_font_whose_codes_pass_for_accented_letters_is_read_by_ocr(tmp_path):
    with pymupdf.open() as document:
        page, face = document.new_page(), pymupdf.Font("tiro")
        page.insert_textbox((72, 100, 520, 180), PROSE * 3)
        page.insert_font("own", fontbuffer=face.buffer)
        page.insert_text((72, 220), PROSE, fontname="own")
        xref = next(entry[0] for entry in page.get_fonts() if entry[4] == "own")
        stream = int(document.xref_get_key(xref, "ToUnicode")[1].split()[0])
        wrong = f"1 beginbfrange <{face.has_glyph(ord('a')):04x}> <{face.has_glyph(ord('z')):04x}> <00d8> endbfrange"
        document.update_stream(
            stream, document.xref_stream(stream).replace(b"endcmap", f"{wrong} endcmap".encode())
        )
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf")).count(PROSE.strip()) == 4
    assert parse_here(tmp_path / "a.pdf", ocr="never").warnings == [
        "the text layer looks wrong, and OCR is off"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Þórður fór í ferð á sjó með Ægi, og þá sá hann ýmsar óvæntar súlur á Íslandi. Það þótti önnur vél.",
        "À Noël, l'élève naïf a goûté un gâteau brûlé près de l'hôtel où ça s'arrête, dans l'île déjà gelée.",
    ],
)
def test_a_language_with_many_accents_is_trusted(text, tmp_path):
    with pymupdf.open() as document:
        document.new_page().insert_text((40, 200), text)
        document.save(tmp_path / "a.pdf")
    assert parse_here(tmp_path / "a.pdf", ocr="never").warnings == []


def test_symbol_and_dingbat_fonts_with_latin_codes(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 200), "A dose of 5")
        page.insert_text((134, 200), "m", fontname="symb")
        page.insert_text((140.4, 200), "g is safe")
        page.insert_text((190, 200), "4", fontname="zadb")
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf")) == "A dose of 5 μg is safe ✔"


def test_accents_quotes_dingbats_and_drop_caps_as_tex_sets_them():
    markdown = page_markdown(parse_here(PRODUCERS / "tex.pdf"), keep_headers=False)
    assert "The “naïve” café of Dvořák in Göteborg served crème brûlée to a garçon from Åland." in markdown
    assert "The sum of ~~forty~~ fifty was paid ✓ and the rest was not ✗ paid." in markdown
    assert "\nMorning came late to the valley that winter, and the mill stood in shadow until" in markdown


def test_raised_lowered_and_struck_text_keeps_its_meaning_in_every_format():
    page = parse_here(PRODUCERS / "browser.pdf")
    markdown, table = page_markdown(page, keep_headers=False), next(b for b in page.blocks if b.cells)
    assert page.blocks[0].text == "Uptake of CO₂ on 10⁴ plots"
    assert "# Uptake of CO<sub>2</sub> on 10<sup>4</sup> plots" in markdown
    assert "The fee is ~~120~~ 95 crowns, and dogs are ~~never~~ allowed" in markdown
    assert "| North | 24.91<sup>2</sup> | ~~14~~ 12 |\n| South | 3 × 10<sup>−5</sup> | 17 |" in markdown
    assert "| West | V<sub>half</sub> | 19 |" in markdown
    assert as_csv(table.cells).decode("utf-8-sig").splitlines() == [
        '"Plot","Area in m²","Rent"',
        '"North","24.91²","~~14~~ 12"',
        '"South","3 × 10⁻⁵","17"',
        '"West","V_(half)","19"',
    ]


@given(st.text("0123456789abqQ+,.", min_size=1, max_size=6), st.booleans())
def test_a_script_never_starts_with_a_plain_digit_and_can_be_undone(word, raised):
    assert as_script(word, raised)[0] not in "0123456789"
    assert on_the_line(as_script(word, raised)) == word


def test_spaced_letters_tight_words_and_drawn_bullets():
    markdown = page_markdown(parse_here(PRODUCERS / "browser.pdf"), keep_headers=False)
    assert "The rule is binding on every tenant" in markdown
    assert "- Water the beds before noon\n- Close the gate behind you" in markdown


def test_listings_in_proportional_fonts_are_read_as_they_were_typed():
    source = (PRODUCERS / "listings.tex").read_text("utf-8").replace('"', "”")
    typed = [part.split("\n", 1)[1].split("\n\\end")[0] for part in source.split("\\begin{lstlisting}")[1:]]
    page = parse_here(PRODUCERS / "listings.pdf")
    assert [block.text for block in page.blocks if block.type == "code"] == typed


def test_spaces_that_are_only_narrow_gaps_are_found(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 200), "x")
        words = " -120 ".join(f"({word})" for word in PROSE.split()[:9])
        document.update_stream(page.get_contents()[0], f"BT /helv 11 Tf 72 600 Td [{words}] TJ ET".encode())
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf")).split() == PROSE.split()[:9]


@pytest.mark.parametrize("name", ["right_to_left.pdf", "right_to_left.browser.pdf"])
def test_right_to_left_text_with_numbers_brackets_and_latin_words(name):
    page = parse_here(PRODUCERS / name)
    assert "اشترت المكتبة 350 كتابا في عام 2031 بسعر 48.50 دينارا لكل كتاب" in text_of(page)
    assert "הספרייה (הסניף הישן) קנתה 12 מחשבים מסוג Open Desk בשנה שעברה" in text_of(page)
    assert "The sign says שלום לכם and nothing more." in text_of(page)
    assert [cell.text for cell in page.blocks[-1].cells if cell.row == 1] == ["120", "שירה 20 ספרים"]


def test_a_ligature_that_is_mapped_to_its_first_letter_with_no_plain_one_on_the_page(tmp_path):
    page = parse_here(
        with_map(tmp_path / "a.pdf", "tiro", "\ufb01", "f", before="It was the ", after="rst winter.")
    )
    assert text_of(page) == "It was the first winter."


@pytest.mark.parametrize("character", ["6", ":", "B"])
def test_a_ligature_that_is_mapped_to_a_digit_a_sign_or_a_capital(character, tmp_path):
    path = with_map(
        tmp_path / "a.pdf", "tiro", "\ufb01", character, before="It was de", after="ned last winter."
    )
    assert text_of(parse_here(path)) == "It was defined last winter."
