"""Turn labelled pages into the graphs and answers that the page model learns from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.items import TextLine
from pagelift.tables.network import Graph
from training.documents.generate import TrueBlock
from training.examples import UNKNOWN, save_examples
from training.layout.model.answers import LINKS, ROLES
from training.layout.model.features import line_graph
from training.layout.reading import NO_BLOCK, LabelledPage, labelled_pages
from training.tables.reading import MarkedPage, as_if_scanned, cell_number

_MOST_LINES = 500  # on a page; more are a large table or a map, and teach little
_SCANNED = 0.27  # of the pages
_GREY = 0.6  # of the scans
_WITHOUT_FLAGS = 0.12  # of the other pages, whose fonts don't say that they are bold
_LABELS_BY_OCR = 0.3  # of the other pages, whose figures are pictures


def write_examples(document: Path, truth: Sequence[Sequence[TrueBlock]], file: Path) -> None:
    """No file is written for a document that has no usable page."""
    random = Random(document.stem)
    pages = (page for page in labelled_pages(document, truth) if len(page.page.lines) <= _MOST_LINES)
    if examples := [example for page in pages if (example := example_of(page, random))]:
        save_examples(file, examples)


def example_of(labelled: LabelledPage, random: Random) -> tuple[Graph, Array] | None:
    if random.random() < _SCANNED:
        labelled = _scanned(labelled, random, keeps=set())
    elif random.random() < _WITHOUT_FLAGS:
        labelled = labelled._replace(
            page=replace(labelled.page, lines=list(map(_without_flags, labelled.page.lines)))
        )
    elif random.random() < _LABELS_BY_OCR:
        labelled = _scanned(labelled, random, keeps=set(ROLES) - {"figure"})
    if not labelled.page.lines:
        return None
    graph, owners = line_graph(labelled.page), labelled.owners
    roles = np.array([*labelled.roles, ""])[owners]
    answers = [np.where(np.isin(roles, list(ROLES)), roles == role, UNKNOWN) for role in ROLES]
    for others in graph.neighbours[:, LINKS].T:
        is_known = (others >= 0) & (owners != NO_BLOCK) & (owners[others] != NO_BLOCK)
        answers.append(np.where(is_known, owners == owners[others], UNKNOWN))
    return graph, np.column_stack(answers)


def _without_flags(line: TextLine) -> TextLine:
    return replace(line, words=[word._replace(style=word.style._replace(bold=False)) for word in line.words])


def _scanned(labelled: LabelledPage, random: Random, keeps: set[str]) -> LabelledPage:
    """With the faults of OCR, but for the lines whose role is in `keeps`."""
    page, roles = labelled.page, [*labelled.roles, "paragraph"]
    numbered = [
        replace(
            line, words=[word._replace(style=word.style._replace(link=str(index))) for word in line.words]
        )
        for index, line in enumerate(page.lines)
    ]
    kept = [line for line in numbered if roles[labelled.owners[cell_number(line)]] in keeps]
    worn = as_if_scanned(MarkedPage([line for line in numbered if line not in kept], page.rules), random)
    lines = sorted(kept + worn.lines, key=lambda line: line.box.cy)
    order = [cell_number(line) for line in lines]
    colours = page.colours[order]
    if not keeps and random.random() < _GREY:
        colours = np.repeat(colours.reshape(-1, 2, 3).mean(axis=2), 3, axis=1)
    page = replace(page, lines=lines, colours=colours, rules=page.rules if keeps else worn.rules)
    return LabelledPage(page, labelled.owners[order], labelled.roles)
