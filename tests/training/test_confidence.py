"""Fitting the confidence."""

from collections import Counter
from math import exp
from random import Random
from statistics import fmean
from typing import get_args

import pytest

from pagelift.review.signals import Fault
from tests.helpers import PROSE, write_pdf
from training.confidence.examples import Example, example_of
from training.confidence.fitting import fit, predicted
from training.confidence.sets import maker_of
from training.real.validation import CALIBRATION_PAGES, validation_pages


def test_a_fault_is_laid_to_the_block_that_has_its_words(tmp_path):
    document = write_pdf(tmp_path / "set" / "a.pdf", f"<h1>Winter service</h1><p>{PROSE * 3}</p>")
    truth = document.with_suffix(".txt")
    truth.write_text(f"page 1\n# Winter service\n{PROSE * 3}\n")
    right = example_of(tmp_path / "cache", document)
    assert (right.is_wrong, right.suspects) == (False, [])
    truth.write_text(f"page 1\nWinter service\n{PROSE * 3}\n")
    wrong = example_of(tmp_path / "cache", document)
    ((suspect,),) = wrong.suspects
    fault, values = wrong.signals[suspect]
    assert (wrong.is_wrong, fault, values["heading"]) == (True, "heading", True)


def made_up(random, number):
    """Return a page on which only "cause" raises the rate of a fault, and each fault has two suspects.

    Every third page is a scan, and has more faults.
    """
    is_scan = number % 3 == 0
    signals = [
        (fault, {"cause": random.gauss(0.35 * is_scan, 1), "noise": random.gauss(0, 1)})
        for fault in get_args(Fault)
    ]
    suspects = [
        (at, at - 1 if at else 1)
        for at, (_, values) in enumerate(signals)
        if random.random() > exp(-exp(2 * values["cause"] - 5))
    ]
    return Example(str(number), signals, bool(suspects), suspects, 0, is_scan)


def test_the_fit_finds_the_cause_and_is_calibrated_on_other_pages():
    random = Random(0)
    model, _ = fit([made_up(random, number) for number in range(2000)], [])
    assert all(weights["cause"] > 1.2 and weights["noise"] < 0.4 for weights in model.weights.values())
    pages = [predicted(model, made_up(random, number)) for number in range(4000)]
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1)):
        own = [page for page in pages if low < page.confidence <= high]
        right = fmean(not page.is_wrong for page in own)
        assert right == pytest.approx(fmean(page.confidence for page in own), abs=0.06)
    for own in (pages[::3], pages[1::3] + pages[2::3]):
        assert 0.07 < fmean(page.is_listed for page in own if not page.is_wrong) < 0.13


def test_cross_validation_holds_out_the_pages_of_a_maker_together():
    random = Random(0)
    names = [page.name for page in validation_pages(CALIBRATION_PAGES)]
    ((maker, count),) = Counter(map(maker_of, names)).most_common(1)
    page = made_up(random, 1)
    own = [page._replace(name=name) for name in names if maker_of(name) == maker]
    _, held_out = fit([*own, *(made_up(random, number) for number in range(200))], [])
    assert count > 10 and len({one.confidence for one in held_out[:count]}) == 1
