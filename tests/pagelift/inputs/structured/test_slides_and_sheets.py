"""PowerPoint files and workbooks, read from their own XML."""

import datetime

import pptx
import pytest
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from pagelift.inputs.office.number_formats import displayed
from pagelift.records.errors import LimitError
from tests.office import markdown_of, pages_in, repacked

TITLE_AND_BODY, BLANK = 1, 6


@pytest.fixture
def deck():
    return pptx.Presentation()


def slide_of(deck, layout=BLANK, title=None):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def text_box(slide, text, *box):
    shape = slide.shapes.add_textbox(*map(Pt, box))
    shape.text_frame.text = text
    return shape


def saved(deck, folder):
    deck.save(folder / "a.pptx")
    return folder / "a.pptx"


def test_a_slide_has_its_title_apart_its_bullets_and_then_its_notes(deck, tmp_path):
    slide_of(deck, 0, "Harbour review")
    slide = slide_of(deck, TITLE_AND_BODY, "Fares\vin winter")
    body = slide.placeholders[1].text_frame
    body.text = "Adults\nreturn\nChildren"
    body.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Mention the ice."
    assert markdown_of(saved(deck, tmp_path)).split("\n\n") == [
        *("# Harbour review", "## Fares in winter", "- Adults\n  - return\n- Children"),
        *("**Speaker's notes:**", "Mention the ice."),
    ]
    assert pages_in(tmp_path / "a.pptx")[1].blocks[0].bbox == pytest.approx((36, 21.6, 684, 111.6), abs=0.1)


def test_hidden_slides_and_shapes_stay_out_and_text_past_the_edge_stays_in(deck, tmp_path):
    slide_of(deck, TITLE_AND_BODY, "Secret plan").element.set("show", "0")
    slide = slide_of(deck)
    text_box(slide, "Runs past the edge", 700, 300, 400, 30)
    text_box(slide, "Secret shape", 100, 200, 100, 30).element.nvSpPr.cNvPr.set("hidden", "1")
    (page,) = pages_in(saved(deck, tmp_path))
    assert [block.text for block in page.blocks] == ["Runs past the edge"]
    assert (page.label, page.warnings) == ("2", ["slide 1 is hidden, and was left out"])


def test_shapes_are_read_by_their_places_and_a_large_line_on_top_is_the_title(deck, tmp_path):
    slide = slide_of(deck)
    boxes = {"right text": (380, 200, 300, 200), "Left": (20, 150, 300, 30), "Across": (20, 100, 660, 30)}
    for text, box in {**boxes, "left text": (20, 200, 300, 200), "Right": (380, 150, 300, 30)}.items():
        text_box(slide, text, *box)
    text_box(slide, "Two ways", 20, 20, 660, 50).text_frame.paragraphs[0].runs[0].font.size = Pt(36)
    assert (
        markdown_of(saved(deck, tmp_path))
        == "# Two ways\n\nAcross\n\nLeft\n\nleft text\n\nRight\n\nright text"
    )


def test_a_chart_is_a_table_of_its_values_and_tables_of_two_slides_stay_two(deck, tmp_path):
    shares, points = CategoryChartData(number_format="0%"), XyChartData()
    shares.categories = [datetime.date(2019, 3, 14), datetime.date(2019, 4, 1)]
    shares.add_series("Share", [0.125, None])
    points.add_series("Depth").add_data_point(1.5, -20)
    place = [Pt(100)] * 4
    chart = slide_of(deck).shapes.add_chart(XL_CHART_TYPE.LINE, *place, shares).chart
    chart.chart_title.text_frame.text = "Load"
    slide_of(deck).shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *place, points)
    assert markdown_of(saved(deck, tmp_path)).split("\n\n") == [
        "Load",
        "|  | Share |\n| --- | --- |\n| 2019-03-14 | 12.5% |\n| 2019-04-01 |  |",
        "|  | Depth |\n| --- | --- |\n| 1.5 | -20 |",
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931.0, "General", "4006381333931"),
        (2.675, "0.00", "2.68"),
        (-1500.5, '"£"#,##0.00;("£"#,##0.00)', "(£1,500.50)"),
        (0.1234, "0.0%", "12.3%"),
        (42, "00000", "00042"),
        (43538, "dd.mm.yyyy", "14.03.2019"),
        (43538, '[$-411]ggge"年"m"月"d"日"', "2019-03-14"),
        (1.5, "[h]:mm", "36:00"),
        (0.5 + 1.25 / 86400, "mm:ss.00", "00:01.25"),
        (-5, "yyyy-mm-dd", "-5"),
        (1.5, "# ?/?", "1 1/2"),
        (5, ";;;", ""),
        (True, "General", "TRUE"),
    ],
)
def test_a_value_is_displayed_by_its_format(value, number_format, shown):
    assert displayed(value, number_format) == shown


def test_a_workbook_gives_its_saved_values_as_they_are_displayed(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("Fares")
        money, date, raised = map(
            book.add_format, ({"num_format": "£#,##0.00"}, {"num_format": 14}, {"font_script": 1})
        )
        sheet.merge_range("A1:C1", "Winter fares")
        sheet.write_row("A3", ["Route", "Day", "Fare", "Margin"])
        sheet.write_rich_string("A4", "10", raised, "3")
        sheet.write_formula("B4", "=TODAY()", date, 43538)
        sheet.write_formula("C4", "=1+1", money, 1500.5)
        sheet.write_row("A5", ["Secret", 1, 2])
        sheet.write_row("A7", ["Total", 7, 8])
        sheet.write("A9", "Prices include tax.")
        sheet.write_comment("C4", "Too high?", {"author": "Ida"})
        sheet.set_row(4, options={"hidden": True})
        sheet.set_column("D:D", options={"hidden": True})
        book.add_worksheet("Costs").hide()
        book.add_worksheet("Far").write("XFD1048576", "corner")
    assert markdown_of(tmp_path / "a.xlsx").split("\n\n") == [
        *("# Fares", "Winter fares"),
        "| Route | Day | Fare |\n| --- | --- | --- |\n| 10<sup>3</sup> | 2019-03-14 | £1,500.50 |\n| Total | 7 | 8 |",
        *("Prices include tax.", "# Far", "corner"),
    ]
    page = pages_in(tmp_path / "a.xlsx")[0]
    assert page.warnings == [
        "hidden rows or columns were left out, with 4 cells",
        "the sheet 'Costs' is hidden, and was left out",
    ]
    assert [(one.text, one.author, one.quote) for one in page.annotations] == [
        ("Too high?", "Ida", "£1,500.50")
    ]
    with pytest.raises(LimitError, match=r"limits\.cells"):
        pages_in(tmp_path / "a.xlsx", limits={"cells": 5})


def test_a_sheet_has_merged_heads_tables_side_by_side_and_charts(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.merge_range("B1:C1", "Year")
        for at, row in enumerate([["Port", 2018, 2019], ["North", 1, 2], ["South", 3, 4]], 1):
            sheet.write_row(at, 0, row)
        sheet.write_row("E2", ["Rate", 5])
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"name": "Calls", "categories": "=S!$A$3:$A$4", "values": "=S!$C$3:$C$4"})
        sheet.insert_chart("A9", chart)
    _, first, second, chart = pages_in(tmp_path / "a.xlsx")[0].blocks
    assert (first.cells[1].text, first.cells[1].column_span, second.text) == ("Year", 2, "Rate\t5")
    assert chart.text == "\tCalls\nNorth\t2\nSouth\t4"


def test_a_formula_that_was_never_calculated_is_given_and_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_row("A1", ["Total", "=2+3"])
    (page,) = pages_in(
        repacked(tmp_path / "a.xlsx", lambda _, xml: xml.replace(b"</f><v>0</v>", b"</f><v/>"))
    )
    assert page.blocks[1].text == "Total\t=2+3"
    assert page.warnings[0].startswith("1 formula from B1 on had no saved value")
