"""Score the page model on corpora, in the place of PyMuPDF's model and with all else as it is.

    python -m training.layout.evaluate WORK/page.npz CORPUS...

Of a corpus of labelled boxes, only the open half is scored.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks import blocks, scoring
from pagelift.config.load import load_settings
from pagelift.config.settings import Settings
from pagelift.document.finish import finish
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import kind_by_name, open_input
from pagelift.layout import pymupdf_layout
from pagelift.pipeline import STAGES, Stage, extract_page
from pagelift.records.page import page_stem
from pagelift.tables.network import load_weights
from pagelift.writers.markdown import Stream, page_markdown
from training.layout.model import stage as page_model


def parse_into(output: Path, sources: Sequence[Path], stages: Sequence[Stage], settings: Settings) -> None:
    """Write the files that the benchmarks read."""
    loader = Loader(settings)
    for source in sources:
        folder, whole = output / source.name, Stream(source.name, settings.output)
        folder.mkdir(parents=True)
        with open_input(source, settings.limits) as file:
            numbers = range(1, file.page_count + 1)
            pages = list(
                finish(
                    extract_page(file, n, source.name, Context(loader, settings), stages)[0] for n in numbers
                )
            )
        for page in pages:
            (folder / f"{page_stem(page.page)}.json").write_text(page.model_dump_json(), encoding="utf-8")
            (folder / f"{page_stem(page.page)}.md").write_text(
                page_markdown(page, keep_headers=True), encoding="utf-8"
            )
        (folder / "document.md").write_text("".join(map(whole.add, pages)) + whole.close(), encoding="utf-8")


def evaluate(weights: Path, corpus: Path) -> dict[str, float]:
    own = partial(page_model.run, load_weights(weights))
    stages = [own if stage is pymupdf_layout.run else stage for stage in STAGES]
    sources, has_markdown = sorted(filter(kind_by_name, corpus.iterdir())), any(corpus.glob("*.md"))
    sources = sources if has_markdown else sources[::2]
    with tempfile.TemporaryDirectory() as out:
        parse_into(Path(out), sources, stages, load_settings({"device": "cpu"}))
        if not has_markdown:
            pages = blocks.count_set(corpus, Path(out))
            return sum((pages[source.stem] for source in sources), blocks.Counts()).scores()
        scores = list(scoring.score_set(corpus, Path(out)).values())
    names = dict.fromkeys(name for one in scores for name in one)
    return {name: fmean(one[name] for one in scores if name in one) for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    options = parser.parse_args()
    for corpus in options.corpora:
        scores = evaluate(options.weights, corpus)
        print(corpus.name, *(f"{name} {score:.3f}" for name, score in scores.items()), sep="  ", flush=True)


if __name__ == "__main__":
    main()
