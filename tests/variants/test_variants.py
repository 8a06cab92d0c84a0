"""Awkward documents in seeded variants, set by Chromium and by LibreOffice. VARIANTS=5 in the environment makes more."""

import os
import shutil
import subprocess
from random import Random

import pytest

from tests.checks import check_markdown
from tests.helpers import run
from tests.variants import tables, words

FOR_BOTH = [
    *(
        words.shaped_scripts,
        words.tracked_letters,
        words.broken_addresses,
        words.ruled_blanks,
        words.signed_numbers,
    ),
    *(tables.continued_caption, tables.empty_first_column, tables.one_last_row, tables.row_over_pages),
    *(tables.nested_table, tables.rich_cells, tables.merged_label, tables.sections_and_wrapped_head),
]
FOR_CHROMIUM = [
    *(words.stacked_fractions, words.struck_and_framed, words.margin_numbers),
    *(words.short_numbered_page, words.numbered_listing, words.japanese),
]
FONTS = ["Liberation Serif", "Liberation Sans", "Noto Serif", "Noto Sans"]
CASES = {
    f"{kind.__name__}-{producer}-{seed}": kind
    for producer, kinds in (("chromium", FOR_BOTH + FOR_CHROMIUM), ("soffice", FOR_BOTH))
    for kind in kinds
    for seed in range(int(os.getenv("VARIANTS", "1")))
}

pytestmark = [
    pytest.mark.skipif(
        not (shutil.which("chromium") and shutil.which("soffice")), reason="needs both producers"
    ),
    pytest.mark.xdist_group("variants"),
]


def variant(name):
    random = Random(name)
    body, want = CASES[name](random)
    style = f"body, p, td {{font-family: '{random.choice(FONTS)}'; font-size: {random.choice([9, 10, 11, 12])}pt}}"
    return (
        f'<!doctype html><meta charset="utf-8"><style>@page {{margin: 2cm}} {style}</style><body>{body}',
        want,
    )


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")

    def produce(*command):
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)

    for name in CASES:
        (folder / f"{name}.html").write_text(variant(name)[0], encoding="utf-8")
        if "chromium" in name:
            flags = (
                "--headless",
                "--no-sandbox",
                "--no-pdf-header-footer",
                "--disable-background-networking",
                "--user-data-dir=browser",
            )
            produce("chromium", *flags, f"--print-to-pdf={name}.pdf", f"{name}.html")
    for_office = [f"{name}.html" for name in CASES if "soffice" in name]
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    produce(
        "soffice", profile, "--headless", "--infilter=HTML (StarWriter)", "--convert-to", "pdf", *for_office
    )
    run("parse", *folder.glob("*.pdf"), "-o", folder / "out", "--ocr", "never")
    return folder / "out"


@pytest.mark.parametrize("name", CASES)
def test_a_variant(name, parsed):
    check_markdown((parsed / f"{name}.pdf" / "document.md").read_text(encoding="utf-8"), variant(name)[1])
