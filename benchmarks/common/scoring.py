"""Score Markdown against a corpus's truth.

The first three measures follow DP-Bench's (NID, TEDS, MHS), but compare rendered Markdown, so escapes,
emphasis, bullets and pipe-versus-HTML tables change nothing:

    text     indel similarity of all text, in reading order
    table    tree edit similarity of rows and cells, where the truth has a table
    heading  edit similarity of the heading/body sequence, where the truth has a heading
    outline  F1 of the headings, times the share of neighbours whose levels step the right way
    formula  edit similarity of the sequence of $...$ and $$...$$
    words    F1 of the runs of letters or of digits, in any order and either case
    letters  as text, but of the letters and digits alone, in either case

A document's overall score is the mean of those that apply, and a missing output scores 0. A corpus's
`measures` file, where there is one, names the only ones that its truth supports; without one, the first
three. A set with `outline` is scored on whole documents, and any other on pages.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from lxml import html
from markdown_it import MarkdownIt
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from benchmarks.common.formulas import formulas_in

MEASURES = ("text", "table", "heading", "outline", "formula", "words", "letters")
_SAME_TITLE = 80  # per cent alike
# List and code rules are off so that item numbers and indented lines stay text.
MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["list", "code", "lheading"])
BULLET = re.compile(r"(?m)^\s*(?:[-*+]\s+)?[•·●▪■◦○‣\uf0b7\uf0a7]\s*|^\s*[-*+]\s+")
PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
CJK_GAP = re.compile(r"(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])")
NOTE_MARK = re.compile(
    r"(?<!\\)\[\^([^\]\s-]+)[^\]\s]*\]:?"
)  # [^3] or [^3-2] counts as the 3 that the page shows

Cell = tuple[str, int, int]  # text, rowspan, colspan


@dataclass
class Document:
    """Rendered Markdown: its blocks as (is_heading, text), and every table's rows."""

    blocks: list[tuple[bool, str]] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)  # level and title
    formulas: list[str] = field(default_factory=list)


def clean(text: str) -> str:
    text = unicodedata.normalize("NFKC", BULLET.sub(" ", text)).translate(PLAIN)
    return CJK_GAP.sub("", " ".join(text.split()))


def span(cell: html.HtmlElement, name: str) -> int:
    value = cell.get(name, "1")
    return int(value) if value.isdigit() else 1


def read(markdown: str) -> Document:
    root = html.fragment_fromstring(MARKDOWN.render(NOTE_MARK.sub(r"\1", markdown)), create_parent="div")
    for node in root.iter("td", "th", "br", "p", "li"):
        node.tail = " " + (node.tail or "")
    document = Document(formulas=formulas_in(markdown))
    for node in root.iter("h1", "h2", "h3", "h4", "h5", "h6"):
        if title := clean(node.text_content()):
            document.headings.append((int(node.tag[1]), title))
    for row in root.iter("tr"):
        cells = row.iterchildren("td", "th")
        document.rows.append(
            [(clean(c.text_content()), span(c, "rowspan"), span(c, "colspan")) for c in cells]
        )
    pieces = [(False, root.text or "")]
    for node in root:
        if isinstance(node.tag, str):
            pieces.append((bool(re.fullmatch("h[1-6]", node.tag)), node.text_content()))
        pieces.append((False, node.tail or ""))
    for is_heading, raw in pieces:
        if not (text := clean(raw)):
            continue
        if not is_heading and document.blocks and not document.blocks[-1][0]:
            text = f"{document.blocks.pop()[1]} {text}"
        document.blocks.append((is_heading, text))
    return document


def align(swap: np.ndarray, drop: np.ndarray, add: np.ndarray) -> np.ndarray:
    """Cheapest edit of one sequence into another; trailing axes are independent problems."""
    previous = [np.zeros(swap.shape[2:])]
    for cost in add:
        previous.append(previous[-1] + cost)
    for i in range(len(drop)):
        current = [previous[0] + drop[i]]
        for j in range(len(add)):
            skip = np.minimum(previous[j + 1] + drop[i], current[j] + add[j])
            current.append(np.minimum(skip, previous[j] + swap[i, j]))
        previous = current
    return previous[-1]


def distances(left: list[str], right: list[str]) -> np.ndarray:
    return process.cdist(left, right, scorer=Levenshtein.normalized_distance)


def grid(rows: list[list[Cell]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Pad rows to one width; return texts, span codes and a presence mask, column-major."""
    width = max(1, *map(len, rows))
    cells = [row[c] if c < len(row) else ("", 0, 0) for c in range(width) for row in rows]
    spans = np.array([r * 1000 + c for _, r, c in cells]).reshape(width, len(rows))
    return [text for text, _, _ in cells], spans, (spans > 0).astype(float)


def table_score(truth: list[list[Cell]], found: list[list[Cell]]) -> float:
    if not found:
        return 0.0
    (texts_a, spans_a, has_a), (texts_b, spans_b, has_b) = grid(truth), grid(found)
    swap = distances(texts_a, texts_b).reshape(*spans_a.shape, *spans_b.shape)
    swap[spans_a[:, :, None, None] != spans_b[None, None]] = 1
    row_swap = align(swap.transpose(0, 2, 1, 3), has_a[:, :, None], has_b[:, None, :])
    size_a, size_b = has_a.sum(0) + 1, has_b.sum(0) + 1
    return max(0.0, 1 - float(align(row_swap, size_a, size_b)) / max(size_a.sum(), size_b.sum()))


def heading_score(truth: list[tuple[bool, str]], found: list[tuple[bool, str]]) -> float:
    if not any(is_heading for is_heading, _ in found):
        return 0.0
    swap = distances([text for _, text in truth], [text for _, text in found])
    swap[np.not_equal.outer([k for k, _ in truth], [k for k, _ in found])] = 1
    cost = float(align(swap, np.ones(len(truth)), np.ones(len(found))))
    return 1 - cost / (1 + max(len(truth), len(found)))


def outline_score(truth: list[tuple[int, str]], found: list[tuple[int, str]]) -> float:
    def bare(title: str) -> str:
        return re.sub(r"^(?:[\dIVX]+|[A-Z])(?:\.\d+)*[.)]? ", "", title).casefold()

    # The longest run of pairs of levels, in order, whose titles agree.
    best: list[list[tuple[int, int]]] = [[] for _ in range(len(found) + 1)]
    for level, title in truth:
        before = best.copy()
        for index, (other_level, other) in enumerate(found):
            agree = fuzz.ratio(bare(title), bare(other)) > _SAME_TITLE
            paired = [*before[index], (level, other_level)] if agree else []
            best[index + 1] = max(before[index + 1], best[index], paired, key=len)
    steps = [np.sign(b - a) == np.sign(y - x) for (a, x), (b, y) in pairwise(best[-1])]
    return 2 * len(best[-1]) / (len(truth) + len(found)) * fmean(steps or [1])


def formula_score(truth: list[str], found: list[str]) -> float:
    if not found:
        return 0.0
    # A formula that is split in two, or a stray one, costs less than one that is lost.
    cost = float(align(distances(truth, found), np.ones(len(truth)), np.full(len(found), 0.25)))
    return max(0.0, 1 - cost / len(truth))


def words(document: Document) -> list[str]:
    without_check_boxes = re.sub(r"\[[x ]\]", " ", " ".join(text for _, text in document.blocks))
    return re.findall(r"\d+|[^\W\d_]+", without_check_boxes.casefold())


def score(truth: Document, found: Document, measures: list[str]) -> dict[str, float]:
    scores = {}
    if "text" in measures:
        texts = (" ".join(text for _, text in d.blocks) for d in (truth, found))
        scores["text"] = fuzz.ratio(*texts) / 100
    if "table" in measures and truth.rows:
        scores["table"] = table_score(truth.rows, found.rows)
    if "heading" in measures and any(is_heading for is_heading, _ in truth.blocks):
        scores["heading"] = heading_score(truth.blocks, found.blocks)
    if "outline" in measures and truth.headings:
        scores["outline"] = outline_score(truth.headings, found.headings)
    if "formula" in measures:
        scores["formula"] = formula_score(truth.formulas, found.formulas)
    if "words" in measures:
        wanted, given = Counter(words(truth)), Counter(words(found))
        scores["words"] = 2 * (wanted & given).total() / (wanted + given).total()
    if "letters" in measures:
        scores["letters"] = fuzz.ratio("".join(words(truth)), "".join(words(found))) / 100
    return {"overall": fmean(scores.values()), **scores}


def measures_of(corpus: Path) -> list[str]:
    listed = corpus / "measures"
    return listed.read_text().split() if listed.exists() else list(MEASURES[:3])


def output_for(name: str, folder: Path, whole: bool) -> str:
    pattern = f"{name}.*/{'document' if whole else 'page-*'}.md"
    files = sorted(folder.glob(pattern)) or sorted(folder.glob(f"{name}.md"))
    return "\n\n".join(file.read_text(encoding="utf-8") for file in files)


def score_set(corpus: Path, output: Path) -> dict[str, dict[str, float]]:
    measures, scores = measures_of(corpus), {}
    for truth in sorted(corpus.glob("*.md")):
        found = output_for(truth.stem, output, whole="outline" in measures)
        scores[truth.stem] = score(read(truth.read_text(encoding="utf-8")), read(found), measures)
    return scores
