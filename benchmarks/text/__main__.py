"""Read sampled lines of many PDFs from the text layer and by OCR, and group the disagreements.

A disagreement may be OCR's fault, so each is also drawn on a sheet in WORK/SEED/NAME/PART, for a person to judge. Crops and
OCR readings are cached in WORK, so a second run repeats only the text layer.

It takes one random page of each PDF, and five lines in each of up to five fonts. Rare fonts therefore count
for more than they do on a page. The documents that are not in studied.txt, `--part fresh`, are only for
counting: add to it those whose faults you study. A repair is worth keeping only if `--repairs` shows that it is
right more often than MuPDF's plain text.
"""

from __future__ import annotations

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.text.compare import distance, kind_of
from benchmarks.text.ours import our_texts
from benchmarks.text.repairs import texts_without_each
from benchmarks.text.samples import Document, Sample, crop_file, draw_sample, pool_documents, read_lines
from benchmarks.text.sheets import write_sheets
from pagelift.config.load import load_settings
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.pdf.canvas import PdfCanvas, free_memory
from pagelift.inputs.pdf.opening import open_pdf
from pagelift.records.errors import InputError

_GROUPS_SHOWN = 12
_CHANGES_READ = 2  # lines of a page


class Result(NamedTuple):
    document: str
    page: int
    crop: str
    producer: str
    font: str
    kind: str | None
    text: str | None  # None if the line is left to OCR
    reading: str


class Change(NamedTuple):
    cause: str  # a repair, or the earlier run
    crop: str
    before: str | None
    text: str | None
    reading: str

    @property
    def verdict(self) -> str:
        if self.before is None or self.text is None:
            return "neither"
        gain = distance(self.before, self.reading) - distance(self.text, self.reading)
        return "nearer" if gain > 0 else "further" if gain < 0 else "neither"


@dataclass
class _Page:
    """A document's sampled page, with our text for each of its lines."""

    document: Document
    sample: Sample
    canvas: PdfCanvas
    texts: list[str | None]
    work: Path
    context: Context

    def results(self, indexes: Sequence[int]) -> list[Result]:
        lines = {crop_file(self.work, self.document, at): self.sample.lines[at] for at in indexes}
        if unread := {crop: line for crop, line in lines.items() if line.reading is None}:
            read_lines(unread, self.canvas, self.context)
        results = []
        for at, (crop, line) in zip(indexes, lines.items(), strict=True):
            text, reading = self.texts[at], line.reading or ""
            kind = None if text is None else kind_of(text, reading, line.score)
            place = self.document.name, self.sample.page, crop.stem, self.sample.producer, line.font
            results.append(Result(*place, kind, text, reading))
        return results

    def changes(self, cause: str, others: Sequence[str | None]) -> Iterator[Change]:
        """Yield the first few lines whose text differs from the other version's."""
        changed = [at for at, (a, b) in enumerate(zip(self.texts, others, strict=True)) if a != b]
        for at, result in zip(changed, self.results(changed[:_CHANGES_READ]), strict=False):
            yield Change(cause, result.crop, others[at], result.text, result.reading)


def _pages(documents: Sequence[Document], seed: str, work: Path, context: Context) -> Iterator[_Page]:
    for document in documents:
        file = work / "samples" / f"{document.key}.json"
        try:
            with open_pdf(document.file, None) as pdf:
                if not pdf.is_pdf:  # MuPDF also opens a web page that was saved under such a name
                    raise InputError("it is not a PDF")
                sample = (
                    Sample.model_validate_json(file.read_bytes())
                    if file.exists()
                    else draw_sample(document, pdf, seed)
                )
                if sample.lines:
                    canvas = PdfCanvas.of(pdf, sample.page)
                    yield _Page(
                        document, sample, canvas, our_texts(canvas, sample.lines, context), work, context
                    )
        except InputError as error:
            print(f"{document.name}: {error}")
            continue
        file.write_text(sample.model_dump_json(), "utf-8")
        free_memory()


def _report_changes(changes: Sequence[Change]) -> Iterator[str]:
    yield "Changed lines that are nearer to OCR's reading, further from it, and neither:"
    for cause in sorted({change.cause for change in changes}):
        own = Counter(change.verdict for change in changes if change.cause == cause)
        yield f"{own['nearer']:6} {own['further']:6} {own['neither']:6}  {cause}"


def _report(results: Sequence[Result]) -> Iterator[str]:
    differing = [result for result in results if result.kind]
    yield (
        f"{len(results)} lines of {len({result.document for result in results})} documents: "
        f"{len(differing)} disagree with OCR, and {sum(result.text is None for result in results)} are left to OCR"
    )
    for field in ("kind", "font", "producer"):
        yield f"By {field}:"
        names = (re.sub(r"[\d.]+|[(;].*", "", getattr(result, field).lstrip("(")) for result in differing)
        for name, count in Counter(names).most_common(_GROUPS_SHOWN):
            yield f"{count:6} {name!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path, help="a JSON file that gives each repository's `paths`")
    parser.add_argument("documents", type=Path, help="the folder that holds them, as OWNER/REPOSITORY/PATH")
    parser.add_argument("work", type=Path, help="a folder for the cache and the results")
    parser.add_argument("--part", choices=("seen", "fresh"), default="seen")
    parser.add_argument("--seed", default="1", help="chooses the pages and lines")
    parser.add_argument("--name", default="latest", help="of this run's folder in WORK/SEED")
    parser.add_argument("--limit", type=int, help="check only this many documents")
    parser.add_argument("--against", metavar="NAME", help="judge the lines that have changed since this run")
    parser.add_argument("--repairs", action="store_true", help="judge the lines that each repair changes")
    options = parser.parse_args()
    work = options.work / options.seed
    folder = work / options.name / options.part
    for one in (work / "samples", work / "crops", folder):
        one.mkdir(parents=True, exist_ok=True)
    settings = load_settings({"device": "cpu"})
    context = Context(Loader(settings), settings)
    documents = [one for one in pool_documents(options.pool, options.documents) if one.part == options.part]
    earlier = work / (options.against or "") / options.part / "texts.json"
    if options.against and not earlier.exists():
        parser.error(f"there is no such run to compare with: {earlier} is missing")
    earlier_texts = json.loads(earlier.read_bytes()) if options.against else {}
    results, changes, texts = list[Result](), list[Change](), {}
    for page in _pages(documents[: options.limit], options.seed, work, context):
        key, lines = page.document.key, page.sample.lines
        texts[key] = page.texts
        results += page.results([at for at, line in enumerate(lines) if line.is_sampled])
        if key in earlier_texts:
            changes += page.changes(f"since {options.against}", earlier_texts[key])
        for repair, others in texts_without_each(page.canvas, lines, context) if options.repairs else ():
            changes += page.changes(repair, others)
    (folder / "texts.json").write_text(json.dumps(texts), "utf-8")
    for name, rows in (("results", results), ("changes", changes)):
        (folder / f"{name}.json").write_text(json.dumps([row._asdict() for row in rows]), "utf-8")
    differing = sorted((result for result in results if result.kind), key=lambda result: result.kind or "")
    captions = [(result.crop, result.text) for result in differing]
    captions += [(one.crop, f"{one.before} => {one.text}") for one in changes if one.verdict == "further"]
    write_sheets(folder, [(work / "crops" / f"{crop}.png", f"{crop}: {text}") for crop, text in captions])
    print(*_report(results), *(_report_changes(changes) if changes else ()), sep="\n")
    print(f"{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
