from string import ascii_letters

import pytest

from pagelift.config.alphabets import letters_lacking
from pagelift.config.catalog import recognisers_for


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("sr", "cyrillic"),
        ("sr-Latn", "latin"),
        ("sr_Latn_RS", "latin"),
        ("rs_latin", "latin"),
        ("uz", "latin"),
        ("uz-Cyrl", "cyrillic"),
        ("ru-Cyrl", "eslav"),
        ("german", "latin"),
        ("korean", "korean"),
    ],
)
def test_a_languages_script_chooses_its_recogniser(name, script):
    assert recognisers_for(name)[-1] == f"{script}_PP-OCRv5_mobile_rec"


@pytest.mark.parametrize(
    ("name", "letters"), [("sr-Latn", "čćđšž"), ("german", "äöüß"), ("de-Latn-AT", "äöüß")]
)
def test_the_letters_that_are_checked_are_those_of_that_script(name, letters):
    assert letters_lacking(name, ascii_letters) == letters
