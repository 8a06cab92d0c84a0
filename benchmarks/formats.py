"""Each format's time and memory on a long document, made by repeating a short PDF.

Only the first copy is parsed. Its stored pages stand for the others, so that even a scan takes seconds.
"""

import argparse
import tempfile
from pathlib import Path

import pymupdf

from benchmarks.common.process import PAGELIFT, measure
from pagelift.records.page import page_stem
from pagelift.store.folder import OutputFolder
from pagelift.store.stored import StoredDocument

_FORMATS = ("md", "txt", "doc", "chunks", "xlsx", "docx", "pdf")


def _repeat_input(source: Path, target: Path, pages: int) -> int:
    """Returns the source's number of pages. Each copy has its own pictures, as a real scan's pages have."""
    with pymupdf.open() as long, pymupdf.open(source) as opened:
        short = opened if opened.is_pdf else pymupdf.open("pdf", opened.convert_to_pdf())
        while long.page_count < pages:
            long.insert_pdf(short)
        long.select(range(pages))
        long.save(target)
        return int(short.page_count)


def _repeat_stored(root: Path, name: str, parsed: int, pages: int) -> None:
    with OutputFolder(root) as output:
        document = StoredDocument(output, name)
        for number in range(parsed + 1, pages + 1):
            like = (number - 1) % parsed + 1
            extracted, manifest, figures = document.read(like), document.manifest(like), {}
            assert manifest
            for block in extracted.page.blocks:
                if block.image and (png := document.figure(block.image)):
                    block.image = block.image.replace(page_stem(like), page_stem(number))
                    figures[block.image] = png
            extracted.page.page = number
            document.store(number, extracted.to_json(), figures, None, manifest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a PDF of a few pages, or a scan")
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--models-dir", type=Path, default=Path(".test-models"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        long, out = Path(work, "long.pdf"), Path(work, "out")
        parsed = _repeat_input(options.source, long, options.pages)
        measure(
            [PAGELIFT, "parse", long, "-o", out, "--pages", f"1-{parsed}", "--models-dir", options.models_dir]
        )
        _repeat_stored(out, long.name, parsed, options.pages)
        for name in _FORMATS:
            print(f"{name:7}{measure([PAGELIFT, 'export', out, '-f', name])}", flush=True)
        sizes = (file.stat().st_size / 1e6 for file in (long, out / long.name / "searchable.pdf"))
        print("The input has {:.1f} MB, and the searchable PDF {:.1f} MB".format(*sizes))


if __name__ == "__main__":
    main()
