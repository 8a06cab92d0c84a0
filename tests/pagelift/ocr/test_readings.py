"""What is done with a recogniser's readings: lost spaces, scribbles, and a picture that comes again."""

import contextlib

import numpy as np
import pymupdf
import pytest

from pagelift.config.load import load_settings
from pagelift.inference.placement import Share
from pagelift.ocr.lines import Ocr
from pagelift.ocr.noise.scribbles import scribbles
from pagelift.ocr.rec import Reading
from pagelift.ocr.spaces import lost_spaces, possible_spaces
from pagelift.runtime.handler import Handler
from pagelift.runtime.tasks import Extract, Open, Setup
from tests.helpers import text_of, text_png


def restored(printed, read, space_score):
    """`printed` is drawn as a block for each letter. `read` lacks some of its spaces."""
    ink = np.zeros((48, 20 * len(printed)), bool)
    for at, character in enumerate(printed):
        ink[12:36, 20 * at + 1 : 20 * at + 19] = character != " "
    remaining = iter(enumerate(printed))
    frames = np.array([next(at for at, shown in remaining if shown == character) for character in read])
    possible = possible_spaces(read, frames, np.full(len(printed), space_score))
    lost = lost_spaces(read, (frames + 0.5) / len(printed), possible, ink)
    return "".join(" " * (at in lost) + character for at, character in enumerate(read))


@pytest.mark.parametrize(
    ("printed", "read", "space_score", "expected"),
    [
        ("member since: 2020", "member since:2020", 0.1, "member since: 2020"),
        ("to you, too", "toyou,too", 0.1, "to you, too"),
        ("to you, too", "toyou,too", 0.001, "toyou,too"),  # the model saw no space
        ("notable things", "notable things", 0.3, "notable things"),  # the picture has no gap
        ("on 1 1 May", "on 11 May", 0.3, "on 11 May"),
        ("a word , too", "a word, too", 0.3, "a word, too"),
    ],
)
def test_a_space_comes_back_where_the_model_and_the_picture_agree(printed, read, space_score, expected):
    assert restored(printed, read, space_score) == expected


def reading(text, score):
    return Reading(list(text), [0.5] * len(text), [score] * len(text))


@pytest.mark.parametrize(
    ("text", "score", "height", "is_scribble"),
    [
        ("Peft", 0.6, 60, True),
        ("W", 0.4, 15, True),
        ("Annual Report", 0.98, 60, False),
        ("12/5/97", 0.6, 60, False),
        ("a smudged line", 0.6, 20, False),
    ],
)
def test_a_signature_or_a_blot_is_no_word(text, score, height, is_scribble):
    for body_score, expected in ((0.99, is_scribble), (0.7, False)):  # on a poor scan there is no telling
        readings = [reading(text, score), *[reading("a line of print", body_score)] * 10]
        assert scribbles(readings, [height, *[20] * 10]) == ({0} if expected else set())


def test_a_letterhead_is_read_once_and_stands_on_every_page(tmp_path, monkeypatch):
    with pymupdf.open() as document:
        for words in ("Harbour office", "Harbour office", "Customs house"):
            page = document.new_page()
            page.insert_image((72, 200, 312, 260), filename=text_png(tmp_path / "logo.png", words))
            page.insert_text((72, 300), "The morning ferry carried more passengers this spring.")
        document.save(tmp_path / "a.pdf")
    searched, find = [], Ocr.find
    monkeypatch.setattr(Ocr, "find", lambda *given: searched.append(1) or find(*given))
    handler = Handler(Setup(load_settings(), Share()), contextlib.nullcontext)
    tasks = (Extract(Open(str(tmp_path / "a.pdf"), None), None, number, name="a.pdf") for number in (1, 2, 3))
    first, second, third = (handler(task).page for task in tasks)
    assert len(searched) == 2
    lines = [[line for block in page.blocks for line in block.lines] for page in (first, second)]
    assert (lines[0], first.stages) == (lines[1], second.stages)
    assert "Harbour office" in text_of(second)
    assert "Customs house" in text_of(third)
