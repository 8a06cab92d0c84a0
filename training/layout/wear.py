"""Give clean pages the faults of real ones: lines in pieces, fonts that say nothing, crops, scans and photographs."""

from __future__ import annotations

from dataclasses import fields, replace
from itertools import pairwise
from random import Random

import numpy as np

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules, shifted, within
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.surroundings import Surroundings
from pagelift.records.items import TextLine
from training.layout.loading import DECORATION, NO_BLOCK, TruePage
from training.tables.loading import MarkedPage, as_if_scanned, cell_number

_REDRAWN = 0.25  # of the pages
_IN_FRAGMENTS = 0.12  # of the pages
_FRAGMENT_CHANCES = (0.01, 0.03, 0.1)  # for a space on such a page
_CROPPED = 0.08  # of the pages
_SCANNED_CROPS = 0.7  # of those
_CROP_MARGINS = (3, 25)  # points, at least and at most
_SCANNED = 0.2  # of the other pages
_OFTEN_SCANNED = 0.65  # the same, for forms and receipts
_PHOTOGRAPHED = 0.35  # of the scans
_MOST_SLANT = 0.025  # of such a page's rows and columns
_MOST_NOISE = 0.12  # the share of its paper that looks like marks
_PAPER_AS_PICTURE = 0.67  # of the photographs
_GREY = 0.6  # of the scans
_WITHOUT_FLAGS = 0.12  # of the other pages, whose fonts don't say that they are bold
_LABELS_BY_OCR = 0.3  # of the other pages, whose figures are pictures


def worn(truth: TruePage, random: Random, is_often_scanned: bool = False) -> TruePage:
    """Some pages are cropped, or get the faults of OCR, or of fonts that say little about themselves."""
    if random.random() < _REDRAWN:
        truth = _redrawn(truth, random)
    if random.random() < _IN_FRAGMENTS:
        truth = _in_fragments(truth, random)
    if random.random() < _CROPPED:
        truth = _cropped(truth, random)
        return _scanned(truth, random, only_figures=False) if random.random() < _SCANNED_CROPS else truth
    if random.random() < (_OFTEN_SCANNED if is_often_scanned else _SCANNED):
        return _scanned(truth, random, only_figures=False)
    if random.random() < _WITHOUT_FLAGS:
        return truth._replace(page=replace(truth.page, lines=list(map(_without_flags, truth.page.lines))))
    if random.random() < _LABELS_BY_OCR:
        return _scanned(truth, random, only_figures=True)
    return truth


def _redrawn(truth: TruePage, random: Random) -> TruePage:
    """Some producers draw a page row by row across its columns, and others draw its blocks in any order."""
    lines, owners = truth.page.lines, truth.owners.tolist()
    spread = random.choice([0, 1, 3, 30])  # blocks by which one may be displaced
    places = {owner: owner + random.gauss(0, spread) for owner in sorted(set(owners))}
    keys = [
        (places[owner], line.drawn or 0) if spread else (round(line.box.cy / line.size), line.box.x0)
        for line, owner in zip(lines, owners, strict=True)
    ]
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    redrawn = [replace(line, drawn=ranks[key]) for line, key in zip(lines, keys, strict=True)]
    return truth._replace(page=replace(truth.page, lines=redrawn))


def _without_flags(line: TextLine) -> TextLine:
    return replace(line, words=[word._replace(style=word.style._replace(bold=False)) for word in line.words])


def _of_lines(around: Surroundings, indexes: list[int]) -> Surroundings:
    return Surroundings(*(getattr(around, field.name)[indexes] for field in fields(Surroundings)))


def _in_fragments(truth: TruePage, random: Random) -> TruePage:
    """Some producers draw a line in several pieces, and so does OCR at times."""
    chance, lines, order = random.choice(_FRAGMENT_CHANCES), [], []
    for index, line in enumerate(truth.page.lines):
        cuts = [at for at in range(1, len(line.words)) if random.random() < chance]
        for start, end in pairwise([0, *cuts, len(line.words)]):
            lines += line.keeping(line.words[start:end])
            order.append(index)
    page = replace(truth.page, lines=lines, surroundings=_of_lines(truth.page.surroundings, order))
    return truth._replace(page=page, owners=truth.owners[order])


def as_a_picture_of_a_table(truth: TruePage, random: Random) -> TruePage | None:
    """One of the page's tables, cut out closely and scanned. None if it has none."""
    if not (
        tables := sorted(
            {owner for owner in truth.owners.tolist() if truth.roles[owner] == "table"} - {NO_BLOCK}
        )
    ):
        return None
    return _scanned(
        _showing(truth, [random.choice(tables)], random.uniform(0, _CROP_MARGINS[0])),
        random,
        only_figures=False,
    )


def _cropped(truth: TruePage, random: Random) -> TruePage:
    """A picture of one table, or of a page's text without its margins."""
    owners = truth.owners.tolist()
    shown = [
        owner for owner in sorted(set(owners) - {NO_BLOCK}) if truth.roles[owner] not in ("header", "footer")
    ]
    if tables := [owner for owner in shown if truth.roles[owner] == "table"]:
        shown = random.choice([shown, [random.choice(tables)], [random.choice(tables)]])
    return _showing(truth, shown, random.uniform(*_CROP_MARGINS)) if shown else truth


def _showing(truth: TruePage, blocks: list[int], margin: float) -> TruePage:
    page = truth.page
    order = [index for index, owner in enumerate(truth.owners) if owner in blocks]
    crop = union(page.lines[index].box for index in order).grow(margin)
    corner, around = (-crop.x0, -crop.y0), _of_lines(page.surroundings, order)
    panel_boxes = np.array([Box(*box).clip(crop).shift(*corner) for box in around.panel_boxes])
    shown = [at for at, box in enumerate(page.pictures) if box.clip(crop).area]
    cropped = PageLines(
        [page.lines[index].shifted(*corner) for index in order],
        replace(around, panel_boxes=panel_boxes),
        shifted(within(page.rules, crop), *corner),
        [page.pictures[at].clip(crop).shift(*corner) for at in shown],
        crop.shift(*corner),
        page.looks[shown],
    )
    return truth._replace(
        page=cropped, owners=truth.owners[order], picture_owners=truth.picture_owners[shown]
    )


def _scanned(truth: TruePage, random: Random, only_figures: bool) -> TruePage:
    page, roles = truth.page, [*truth.roles, ""]
    pasted = random.choice([["figure"], ["figure"], ["figure", "table", "formula"]])
    kept, scanned = list[TextLine](), list[TextLine]()
    for index, line in enumerate(page.lines):
        words = [word._replace(style=word.style._replace(link=str(index))) for word in line.words]
        is_kept = only_figures and roles[truth.owners[index]] not in pasted
        (kept if is_kept else scanned).append(replace(line, words=words))
    scan = as_if_scanned(MarkedPage(scanned, page.rules), random)
    lines = sorted(kept + scan.lines, key=lambda line: line.box.cy)
    if not lines:
        return truth
    order = [cell_number(line) for line in lines]
    around = _of_lines(page.surroundings, order)
    if not only_figures and random.random() < _GREY:
        around = replace(around, colours=np.repeat(around.colours.reshape(-1, 2, 3).mean(axis=2), 3, axis=1))
    page = replace(page, lines=lines, surroundings=around, rules=page.rules if only_figures else scan.rules)
    truth = truth._replace(page=page, owners=truth.owners[order])
    return _photographed(truth, random) if not only_figures and random.random() < _PHOTOGRAPHED else truth


def _photographed(truth: TruePage, random: Random) -> TruePage:
    """Askew, on dull and uneven paper that passes for one large picture."""
    page, around = truth.page, truth.page.surroundings
    across, down = (random.uniform(-_MOST_SLANT, _MOST_SLANT) for _ in range(2))
    moved = [
        line.shifted(across * (line.box.cy - page.bounds.cy), down * (line.box.cx - page.bounds.cx))
        for line in page.lines
    ]
    order = sorted(range(len(moved)), key=lambda index: moved[index].box.cy)
    noise = np.square(np.random.default_rng(random.getrandbits(32)).random(around.marks.shape))
    around = replace(
        around,
        colours=around.colours
        * random.uniform(0.65, 0.95)
        * np.array([1, 0.97, random.uniform(0.85, 1)] * 2),
        marks=np.minimum(1, around.marks + noise * random.uniform(0, _MOST_NOISE)),
        panels=around.panels * (noise[:, 0] < random.choice([0.3, 1, 1])),
    )
    rules = random.choice([page.rules, Rules(page.rules.across[::2], page.rules.down[::2])])
    page = replace(
        page, lines=[moved[index] for index in order], surroundings=_of_lines(around, order), rules=rules
    )
    truth = truth._replace(page=page, owners=truth.owners[order])
    if random.random() < _PAPER_AS_PICTURE:
        looks = np.array([[random.uniform(0.05, highest) for highest in (0.5, 0.8, 1, 0.6, 0.4, 0.5)]])
        page = replace(page, pictures=[page.bounds.grow(-random.uniform(0, 30))], looks=looks)
        return truth._replace(page=page, picture_owners=np.array([DECORATION]))
    return truth
