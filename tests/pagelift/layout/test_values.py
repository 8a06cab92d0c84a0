"""Rules of layout must not delete a number, or change what it means."""

import pymupdf
import pytest

import pagelift
from pagelift.geometry.boxes import Box
from pagelift.layout.heuristics.lists import without_false_bullets
from pagelift.layout.lines.line_numbers import without_line_numbers
from pagelift.records.items import Candidate
from pagelift.records.text.notes import marks_in
from tests.helpers import PROSE, line, parse_here, text_of

PAGE = Box(0, 0, 600, 800)


@pytest.mark.parametrize("count", [5, 12])
@pytest.mark.parametrize("own_column", [False, True])
@pytest.mark.parametrize("with_rates", [False, True])
def test_rows_that_begin_with_rising_numbers_keep_them(count, own_column, with_rates):
    lines = []
    for years in range(2, 2 + count):
        y, words = 22 * years, f"years but less than {years + 1} years of service"
        lines += (
            [line(str(years), 72, y), line(words, 100, y)]
            if own_column
            else [line(f"{years} {words}", 72, y)]
        )
        lines += [line(f"{years}0%", 400, y)] if with_rates else []
    assert without_line_numbers(lines, PAGE) == (lines, [])


def test_footnotes_keep_their_numbers():
    lines, y = [], 400
    for number in range(12, 30):
        lines.append(line(str(number), 72, y))
        for text in ["ibid", "see the report on the harbour,\npage 7", "Fares rose in that year"][
            number % 3
        ].split("\n"):
            lines.append(line(text, 95, y))
            y += 12
    assert without_line_numbers(lines, PAGE) == (lines, [])


@pytest.mark.parametrize(
    ("texts", "items"),
    [
        (["- 215.35"], 0),
        (["– $ 1 200", "- 18 °C"], 0),
        (["- 215.35 was paid in March", "- 80.00 was paid in May"], 0),
        (["- Bring a coat", "- 215.35 EUR"], 1),
        (["- Bring a coat", "- 2.5 kg of flour"], 2),
        (["- 2019 saw a new pier", "- 2020 saw two boats"], 2),
    ],
)
def test_a_dash_that_may_be_a_minus_is_no_bullet(texts, items):
    blocks = [Candidate("list_item", PAGE, [line(text, 72, 100)]) for text in texts]
    without_false_bullets(blocks, None)
    assert [block.kind for block in blocks] == ["list_item"] * items + ["paragraph"] * (len(texts) - items)


@pytest.mark.parametrize(
    "text",
    [
        "so (a + b)² holds",
        "(x-y)²",
        "[a² − b²]³",
        "(1 + rate)ⁿ",
        "(1.05)¹⁰",
        "(−3)²",
        "(2x)⁴",
        "E = mc²",
        "ab⁴ + 1",
    ],
)
def test_a_power_is_no_footnote_mark(text):
    assert list(marks_in(text)) == []


@pytest.mark.parametrize(
    "text", ["as Kant (1781)² says", "costs (net)²", "(2019–2020)²", "(pp. 10-12)²", "(and/or)²", "the EU²"]
)
def test_a_mark_may_follow_a_bracket(text):
    assert [mark.name for mark in marks_in(text) if not mark.may_be_an_exponent] == ["2"]


def test_a_square_is_not_linked_to_the_second_note(tmp_path):
    with pymupdf.open() as document:
        page, css = document.new_page(), "* {font-size: 11pt} sup {font-size: 7pt}"
        body = f"<p>{PROSE * 3}Fares rose.<sup>1</sup> The area is (a + b)<sup>2</sup> in all. So did costs.<sup>2</sup></p>"
        page.insert_htmlbox((72, 100, 523, 700), body, css=css)
        notes = "<p><sup>1</sup> In May of that year.</p><p><sup>2</sup> Fuel was dear.</p>"
        page.insert_htmlbox(
            (72, 735, 523, 790), notes, css="* {font-size: 8pt; margin: 0} sup {font-size: 5.5pt}"
        )
        document.save(tmp_path / "a.pdf")
    text = pagelift.convert(tmp_path / "a.pdf").to_markdown()
    assert "costs.[^2]" in text
    assert text.count("[^2]") == 2


@pytest.mark.parametrize(
    "heads",
    [
        ("Budget 2024", "Budget 2023"),
        ("Option 2", "Option 1"),
        ("The budget for 2024", "The budget for 2023"),
    ],
)
def test_columns_with_numbered_heads_are_no_open_book(heads, tmp_path):
    with pymupdf.open() as document:
        page = document.new_page(width=842, height=595)
        for x, head, word in zip((50, 450), heads, ("Left", "Right"), strict=True):
            page.insert_text((x, 55), head, fontsize=15, fontname="hebo")
            page.insert_textbox((x, 85, x + 340, 500), f"{word} column. {PROSE * 8}")
        document.save(tmp_path / "a.pdf")
    blocks = parse_here(tmp_path / "a.pdf").blocks
    assert [block.text.split(".")[0] for block in blocks] == [
        heads[0],
        "Left column",
        heads[1],
        "Right column",
    ]


DISHES = {
    "Starters": ["Fish soup", "Oysters", "Crab cake", "Smoked eel", "Whitebait", "Mussels", "Prawns"],
    "Mains": ["Cod", "Lobster", "Plaice", "Fish pie", "Sea bass", "Haddock", "Turbot"],
    "Sides": ["Chips", "Peas", "Salad", "Bread", "Samphire", "Rice", "Leeks"],
    "Puddings": ["Trifle", "Sorbet", "Apple pie", "Cheese", "Posset", "Fool", "Parfait"],
}


def test_a_scanned_menu_is_read_column_by_column(tmp_path):
    page = pymupdf.open().new_page(width=420, height=595)
    page.insert_text((130, 60), "The Harbour Grill", fontsize=20, fontname="hebo")
    page.insert_text((135, 82), "Open every day from noon", fontsize=12)
    for at, (course, dishes) in enumerate(DISHES.items()):
        x, y = 45 + 190 * (at // 2), 130 + 200 * (at % 2)
        page.insert_text((x, y), course, fontsize=15, fontname="hebo")
        for row, dish in enumerate(dishes, 1):
            page.insert_text((x, y + 22 * row), dish, fontsize=13)
            page.insert_text((x + 110, y + 22 * row), f"{at + row}.50", fontsize=13)
    page.insert_text((135, 560), "Service is not included", fontsize=12)
    page.get_pixmap(dpi=150).save(tmp_path / "a.png")
    text = text_of(parse_here(tmp_path / "a.png"))
    places = [text.index(word) for course, dishes in DISHES.items() for word in (course, *dishes)]
    assert places == sorted(places), text


def test_underlined_page_numbers_in_a_column_are_no_fractions(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for row, number in enumerate(["12", "32", "34", "47"]):
            y = 100 + 11 * row
            page.insert_text((72, y), f"Item {row + 1}. Harbour dues", fontsize=9)
            page.insert_text((500, y), number, fontsize=9)
            page.draw_line((500, y + 1.2), (510, y + 1.2), width=0.6)
        document.save(tmp_path / "a.pdf")
    text = text_of(parse_here(tmp_path / "a.pdf"))
    assert "/" not in text
    assert "47" in text
