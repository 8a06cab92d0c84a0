import numpy as np

from pagelift.geometry.boxes import Box, rounded_within, union


def test_sides_are_rounded_as_python_rounds_them_even_at_a_tie():
    for sides in (np.arange(20_000) / 1000).reshape(-1, 4).tolist():
        assert rounded_within(Box(*sides), 20, 20) == tuple(round(side, 2) for side in sides)


def test_a_box_is_clipped_to_its_page():
    assert rounded_within(Box(-3, 1.234, 700, 900), 595.276, 842) == (0, 1.23, 595.28, 842)


def test_the_box_around_two_is_their_union():
    first, second = Box(1, 5, 3, 9), Box(2, 4, 6, 7)
    assert first.around(second) == second.around(first) == union([first, second]) == Box(1, 4, 6, 9)
