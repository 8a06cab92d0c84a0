import pytest

from pagelift.layout.declared_headings import _lines_named, _runs
from tests.helpers import line

ROWS = ["4.2 Fares on the", "Northern Route:", "The ferry leaves at noon.", "Winter", "Timetable"]
LINES = [line(text, 50, y) for text, y in zip(ROWS, (100, 112, 124, 136, 400), strict=True)]


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("4.2 Fares on the northern route", ROWS[:2]),
        ("Fares on the northern route", ROWS[:2]),
        ("5.1 Fares on the northern route", []),
        ("7 Timetable", ROWS[4:]),
        ("Winter Timetable", []),  # these two lines are far apart
    ],
)
def test_a_bookmark_names_the_adjacent_lines_that_spell_it(title, rows):
    assert [one.text for one in _lines_named(title, list(_runs(LINES)))] == rows
