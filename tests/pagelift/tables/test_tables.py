from dataclasses import replace

import pytest

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.cells import as_rows
from pagelift.records.items import Candidate
from pagelift.records.text.rows import in_order
from pagelift.tables.find import find_tables
from pagelift.tables.frames import whole_extents
from tests.helpers import line, parse_here, write_lines


def placed(rows, xs, ys):
    return [
        line(text, x, y)
        for row, y in zip(rows, ys, strict=True)
        for text, x in zip(row, xs, strict=False)
        if text
    ]


def as_drawn(lines):
    """The lines as a PDF has them that draws them in this order."""
    return [replace(one, drawn=place) for place, one in enumerate(lines)]


def across(*ys, x0=45, x1=450):
    return [Box(x0, y, x1, y) for y in ys]


def down(y0, y1, *xs):
    return [Box(x, y0, x, y1) for x in xs]


@pytest.fixture
def found_on_a_page(tmp_path):
    """The tables that the page model finds among these lines."""

    def find(lines, rules=None, **page):
        blocks = parse_here(write_lines(tmp_path / "a.pdf", lines, rules, **page)).blocks
        return [as_rows(block.cells) for block in blocks if block.cells]

    return find


def tables(lines, rules=None):
    """The cells of lines that are known to be a table."""
    region, found = Candidate("table", union(one.box for one in lines), lines), []
    for grid in (table.grid for table in find_tables(lines, rules or Rules(), [region])):
        rows = [[] for _ in range(grid.rows)]
        for cell in grid.cells:
            spans = f"<{cell.row_span}x{cell.column_span}>" * (cell.row_span * cell.column_span > 1)
            rows[cell.row].append(" ".join(one.text for one in in_order(cell.lines)) + spans)
        found.append(rows)
    return found


def test_a_header_spans_what_its_rule_does():
    rows = [["", "Passengers"], ["Route", "2024", "2025"], ["North", "10", "12"], ["South", "7", "9"]]
    rules = Rules([*across(97, 128, 160), *across(112, x0=195, x1=330)])
    assert tables(placed(rows, (50, 200, 300), (100, 115, 132, 146)), rules) == [
        [["Route<2x1>", "Passengers<1x2>"], ["2024", "2025"], *rows[2:]]
    ]


def test_figures_one_space_apart_keep_their_columns_and_thousands_stay_whole():
    lines = placed(
        [["A", "100", "200"], ["B", "1 000", "400"], ["C", "500", "600"]], (50, 200, 248), (100, 114, 128)
    )
    lines += [line("Total", 50, 142), line("1,234,567 2,345,678", 200, 142)]
    assert tables(lines)[0][1:] == [
        ["B", "1 000", "400"],
        ["C", "500", "600"],
        ["Total", "1,234,567", "2,345,678"],
    ]


def test_a_wrapped_label_is_one_cell_and_a_section_is_its_own_row():
    rows = [
        ["Item", "Cost"],
        ["Paint for the hull and", "10"],
        ["Lower Deck"],
        ["Rope", "4"],
        ["Spare parts"],
        ["Lamp", "9"],
    ]
    lines = placed(rows, (50, 300), (100, 114, 124, 138, 152, 166))
    assert [row[0] for row in tables(lines)[0]] == [
        "Item",
        "Paint for the hull and Lower Deck",
        "Rope",
        "Spare parts",
        "Lamp",
    ]


def test_a_section_after_a_full_line_is_not_taken_for_its_end():
    rows = [["Item", "Cost"], ["Paint for the hull", "10"], ["Spare parts"], ["Rope", "4"], ["Lamp", "9"]]
    lines = placed(rows, (56, 300), range(100, 170, 14))
    lines[4] = line("Spare parts", 50, 128)
    assert [row[0] for row in tables(lines)[0]] == [row[0] for row in rows]


def test_a_label_centred_beside_its_text_makes_one_row():
    lines = []
    for top, label in ((100, "Boats"), (180, "Crews")):
        lines += [
            line(label, 50, top + 16),
            *(line(f"Some Text {word}", 200, top + 16 * i) for i, word in enumerate("ABC")),
        ]
    assert tables(as_drawn(lines)) == [
        [[label, "Some Text A Some Text B Some Text C"] for label in ("Boats", "Crews")]
    ]


def test_framed_cells_whose_text_flows_apart_are_not_cut_into_rows():
    lines = placed([["Tools", "Stores"]], (50, 260), (100,))
    lines += [line(text, 50, 116 + 14 * i) for i, text in enumerate(["Saw", "Drill", "Plane"])]
    lines += [line(text, 260, 119 + 14 * i) for i, text in enumerate(["Rope", "Paint", "Tar"])]
    rules = Rules(across(97, 113, 165), down(97, 165, 45, 250, 450))
    assert tables(as_drawn(lines), rules) == [[["Tools", "Stores"], ["Saw Drill Plane", "Rope Paint Tar"]]]


def test_an_empty_ruled_column_is_kept(found_on_a_page):
    lines = placed(
        [["Name", "", "Age"], ["Ada", "", "36"], ["Bo", "", "41"]], (50, 200, 350), (100, 120, 140)
    )
    rules = Rules(across(95, 115, 135, 155), down(95, 155, 45, 190, 340, 450))
    assert found_on_a_page(lines, rules)[0][1] == ["Ada", "", "36"]


def test_a_table_that_is_still_to_be_filled_in(found_on_a_page):
    lines = [
        line("Table 3. To be filled in", 50, 75),
        *placed([["Salt", "Result"], ["Potash"], ["Soda"]], (50, 200), (100, 116, 132)),
    ]
    assert found_on_a_page(lines, Rules(across(95, 146))) == [
        [["Salt", "Result"], ["Potash", ""], ["Soda", ""]]
    ]


def test_two_framed_tables_with_a_question_between_them_stay_two(found_on_a_page):
    rows = [["Boat", "Seats"], ["Gull", "40"]]
    lines = [
        *placed(rows, (50, 260), (100, 120)),
        line("Which of these is the larger?", 50, 160),
        *placed(rows, (50, 260), (200, 220)),
    ]
    rules = Rules(
        across(95, 115, 135, 195, 215, 235), down(95, 135, 45, 250, 450) + down(195, 235, 45, 250, 450)
    )
    assert found_on_a_page(lines, rules) == [rows, rows]


def test_a_charts_grid_is_no_table(found_on_a_page):
    lines = [line("12", 60, 100), line("30", 260, 100), line("7", 160, 180)]
    rules = Rules(across(*range(95, 216, 20)), down(95, 215, 45, 150, 250, 350, 450))
    assert found_on_a_page(lines, rules) == []


def test_a_currency_sign_goes_with_its_figure_and_leaders_go():
    rows = [
        ["", "2031", "2030"],
        ["Fares . . . . . .", "4,210", "3,980"],
        ["Freight . . . . .", "915", "(1,020)"],
    ]
    lines = placed([*rows, ["Total . . . . . .", "5,125", "2,960"]], (50, 240, 320), range(100, 156, 14))
    lines += [line("$", x, y) for x in (205, 285) for y in (114, 142)]
    assert tables(lines)[0][1:] == [
        ["Fares", "$ 4,210", "$ 3,980"],
        ["Freight", "915", "(1,020)"],
        ["Total", "$ 5,125", "$ 2,960"],
    ]


def test_two_columns_of_rising_numbers_are_a_table_and_a_contents_page_is_not(found_on_a_page):
    rows = [["Day", "Cases"], *([str(day), str(day * day)] for day in range(3, 11))]
    assert tables(
        placed(rows, (200, 260), range(100, 226, 14)), Rules(across(97, 112, 226, x0=195, x1=300))
    ) == [rows]
    titles = ["Preface", "The harbour", "Boats and crews", "Fares", "Winter service", "Index"]
    entries = [[f"{title} {'.' * 40}", str(3 + 7 * number)] for number, title in enumerate(titles)]
    assert found_on_a_page(placed(entries, (50, 400), range(100, 184, 14))) == []


def test_a_ruled_table_of_one_column(found_on_a_page):
    rows = [["Ports of call"], ["Oban"], ["Tiree"], ["Coll"], ["Barra"]]
    rules = Rules(across(*range(95, 196, 20), x1=200), down(95, 195, 45, 200))
    assert found_on_a_page(placed(rows, (50,), range(100, 200, 20)), rules) == [rows]


def test_an_unruled_sheet_of_5000_cells(found_on_a_page):
    rows = [[str(10000 + 40 * row + column) for column in range(40)] for row in range(125)]
    lines = placed(rows, range(50, 50 + 40 * 45, 45), range(100, 100 + 125 * 14, 14))
    assert found_on_a_page(lines, size=(1900, 1950)) == [rows]


def test_a_running_header_of_two_lines_is_no_table(found_on_a_page):
    rows = [["HARBOUR LINES", "SECTION 3: SAFETY"], ["HL20", "SMOKE AND FIRE"]]
    assert found_on_a_page(placed(rows, (50, 300), (30, 42))) == []


def test_a_running_footer_is_no_row_but_figures_at_the_foot_of_a_page_are(found_on_a_page):
    rows = [
        ["State", "Ferries", "Piers", "Crew"],
        *([state, "4", "12", "30"] for state in ("Maine", "Ohio", "Utah")),
    ]
    xs = (50, 200, 280, 360)
    body = placed(rows, xs, range(680, 736, 14))
    for last, top, count in ((["Form HL-20", "", "", "7"], 760, 4), (["Total", "12", "36", "90"], 742, 5)):
        (table,) = found_on_a_page(body + placed([last], xs, [top]), Rules(across(677, 692)))
        assert len(table) == count


def test_the_labels_of_a_framed_bar_chart_are_no_table(found_on_a_page):
    ticks = [line(f"{30 - 5 * step}.0", 70, 107 + 18 * step, 6) for step in range(7)]
    names = [line(f"Route {number}", 120 + 70 * number, 222, 6) for number in range(3)]
    grid = across(*range(110, 236, 18), x0=90, x1=330)
    rules = Rules([*across(100, 238, x0=50, x1=330), *grid], [*down(100, 238, 50, 330), *down(110, 218, 92)])
    assert found_on_a_page([*ticks, *names, line("riders for each crossing", 120, 116, 7)], rules) == []


def test_paragraphs_in_one_ruled_box_are_one_cell():
    lines = placed([["State", "Send the claim to"]], (50, 150), [100])
    address = ["Harbour Lines", "Seaside, PA 17055", "(For parcels, use this address:", "20 Quay Street"]
    for state, top in (("Maine", 116), ("Ohio", 192), ("Texas", 268)):
        lines.append(line(state, 50, top))
        lines += [line(text, 150, top + drop) for text, drop in zip(address, (0, 12, 48, 60), strict=True)]
    (rows,) = tables(lines, Rules(across(97, 113, 189, 265, 341), down(97, 341, 45, 145, 450)))
    assert rows[1:] == [[state, " ".join(address)] for state in ("Maine", "Ohio", "Texas")]


def test_a_table_goes_on_as_far_as_its_walls_and_leaves_out_the_note_in_its_frame():
    rows = [["Pier", "Opens"], ["North", "6 am"], ["South", "7 am"], ["Closed on holidays"]]
    rules = Rules(across(96, 114, 132, 150, 168), [*down(96, 168, 45, 450), *down(96, 150, 175)])
    found = Box(45, 96, 450, 132)
    assert whole_extents([found], [], placed(rows, (50, 180), range(100, 172, 18)), rules) == [
        (45, 96, 450, 150)
    ]


def test_tables_that_overlap_at_a_corner_do_not_take_in_the_paragraph_beside_them():
    wide, narrow = Box(50, 70, 520, 285), Box(350, 270, 480, 480)
    cells = [line("North", 60, 100), line("South", 360, 400)]
    assert whole_extents([wide, narrow], [], cells, Rules()) == [(50, 70, 520, 480)]
    prose = line("The morning ferry was late.", 60, 350)
    assert whole_extents([wide, narrow], [], [*cells, prose], Rules()) == [wide, narrow]
