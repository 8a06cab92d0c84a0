"""Parse Office files, count internal errors, and find the share of their XML's visible words that the Markdown holds.

    python -m benchmarks.office.words LIST OUTPUT [-- FLAGS FOR pagelift parse]

LIST names one DOCX, PPTX, ODT or ODP file on each line. A word counts as often as it stands in the file, and all
words of a file that is refused count as lost. Run it again to resume. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from lxml import html
from markdown_it import MarkdownIt

from benchmarks.common.process import PAGELIFT
from benchmarks.office.visible import visible_words, words_in
from benchmarks.robustness import kind_of
from pagelift.store.report import Report, report_path

_LEAST_SHARE = 0.995
_WORST_NAMED = 10
_NOTE_MARK = re.compile(r"(?<!\\)\[\^[^\]\s]+\]:?")
_RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def words_shown(markdown: str) -> Counter[str]:
    """As a reader sees them: without addresses, markup and alternative text."""
    tree = html.fragment_fromstring(_RENDERER.render(_NOTE_MARK.sub(" ", markdown)), create_parent="div")
    for node in tree.iter("td", "th", "br"):
        node.tail = " " + (node.tail or "")
    return words_in(tree.text_content())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("list", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("flags", nargs="*")
    args = parser.parse_args()
    command: list[str | Path] = [
        PAGELIFT,
        "parse",
        "--files-from",
        args.list,
        "-o",
        args.output,
        "-f",
        "md",
        "--keep-headers",
    ]
    subprocess.run([*command, *args.flags], capture_output=True, check=False)
    files, visible, held, faults = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    losses = []
    for entry in Report.model_validate_json(report_path(args.output).read_bytes()).inputs:
        for message in [error.message for error in entry.errors] + ["stopped"] * (entry.status == "pending"):
            faults[kind := "unfinished" if entry.status == "pending" else kind_of(message)] += 1
            print(f"{kind}: {entry.path}: {message}")
        markdown, words = args.output / entry.source / "document.md", visible_words(Path(entry.path))
        kept = words & words_shown(markdown.read_text(encoding="utf-8") if markdown.exists() else "")
        for group in (Path(entry.path).suffix.lower(), "all"):
            files[group] += 1
            visible[group] += words.total()
            held[group] += kept.total()
        losses.append((1 - kept.total() / words.total() if words else 0, (words - kept).total(), entry.path))
    for share, count, path in sorted(losses, reverse=True)[:_WORST_NAMED]:
        print(f"{share:6.2%} lost ({count} words): {path}")
    for group in sorted(files):
        share = held[group] / max(1, visible[group])
        print(f"{group:6} {files[group]:4} files {visible[group]:10,} words {share:8.3%} held")
    print(f"files below {_LEAST_SHARE:.1%}: {sum(loss[0] > 1 - _LEAST_SHARE for loss in losses)}")
    print(", ".join(f"{kind}: {faults[kind]}" for kind in ("internal error", "timeout", "refused")))
    return int(faults.total() > faults["refused"] or held["all"] < _LEAST_SHARE * visible["all"])


if __name__ == "__main__":
    sys.exit(main())
