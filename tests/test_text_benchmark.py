"""The benchmark of the text layer names real differences, and lets those pass that OCR can't judge."""

from pkgutil import resolve_name

import pytest

from benchmarks.text.compare import kind_of
from benchmarks.text.repairs import REPAIRS


@pytest.mark.parametrize(
    ("text", "reading", "kind"),
    [
        ("Bun des re pub lik", "Bundesrepublik", "extra space"),
        ("ABRAHAMSHAPIRO", "ABRAHAM SHAPIRO", "lost space"),
        ("Beschätigte", "Beschäftigte", "letters"),
        ("Ma\ufffdstab", "Maßstab", "unmapped"),
        ("red green", "red, green", "punctuation"),
        ("", "Florence", "print without text"),
        ("Florence", "", "text without print"),
        ("als „Trojaner“ I0", 'als Trojaner" lO', None),
    ],
)
def test_kinds_of_difference(text, reading, kind):
    assert kind_of(text, reading, 0.99) == kind


def test_each_repair_that_it_switches_off_exists():
    assert all(callable(resolve_name(f"pagelift.inputs.pdf.{name}")) for name in REPAIRS)
