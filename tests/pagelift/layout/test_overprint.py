"""Print that stands across a block, and is no part of it."""

import pymupdf

from tests.helpers import PROSE, parse_here


def test_a_large_word_across_an_address_is_a_block_of_its_own(tmp_path):
    address = ["Harbour Ferry Limited", "405 East Gowen Avenue", "Philadelphia PA 19119"]
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((60, 125), "DUPLICATE", fontname="hebo", fontsize=36, color=(0.87,) * 3)
        for at, text in enumerate(address):
            page.insert_text((72, 108 + 11 * at), text, fontsize=9)
        page.insert_text((72, 220), "TERMS OF CARRIAGE", fontname="hebo", fontsize=30)
        page.insert_textbox((72, 222, 523, 400), PROSE * 4, fontsize=9)
        document.save(tmp_path / "a.pdf")
    blocks = parse_here(tmp_path / "a.pdf").blocks
    assert [block.text for block in blocks if block.type == "seal"] == ["DUPLICATE"]
    assert " ".join(address) in [" ".join(block.text.split()) for block in blocks]
