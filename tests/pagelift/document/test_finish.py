"""Running headers, heading levels and list depths, across pages."""

import shutil

import pymupdf
import pytest
from playwright.sync_api import sync_playwright

import pagelift
from pagelift.document.finish import LOOKAHEAD, Finisher, finish
from pagelift.document.joins.blocks import shown_blocks
from pagelift.records.extracted import Evidence, ExtractedPage, MarginLine
from pagelift.records.page import Block, Line, Page
from tests.helpers import PROSE, write_pdf


def block(kind, text, top=0.5, size=10, origin="pdf", marker=None, level=None, **evidence):
    lines = [Line(text=text, bbox=(0, 0, 1, 1), origin=origin, score=1)]
    margin = [] if 0.2 < top < 0.8 else [MarginLine(text, top + 0.005)]
    return (
        Block(
            type=kind,
            bbox=(72, 800 * top, 72 + min(450, len(text) * size / 2), 800 * top + size),
            text=text,
            lines=lines,
            marker=marker,
            level=level,
        ),
        Evidence(size=size, top=top, bottom=top + 0.01, label=kind, margin_lines=margin, **evidence),
    )


BODY = block("paragraph", PROSE)


def extracted(*pages):
    return [
        ExtractedPage(
            page=Page(
                source="a", page=number, width=600, height=800, unit="pt", blocks=[b for b, _ in blocks]
            ),
            evidence=[evidence for _, evidence in blocks],
            page_count=len(pages),
        )
        for number, blocks in enumerate(pages, 1)
    ]


def first_types(*pages):
    return [page.blocks[0].type for page in finish(extracted(*pages))]


@pytest.mark.parametrize("label", ["header", "paragraph"])
@pytest.mark.parametrize(
    ("texts", "runs"),
    [
        (["Fleet manual"] * 3, True),
        (["Fleet manual | 7", "Fleet manual | 8", "Fleet manual | 9"], True),
        (["Page 1 of 3", "Page 2 of 3", "Page 3 of 3"], True),
        (["Page: 1/3", "Page: 2/3", "Page: 3/3"], True),
        (["Seite : 5 / 18", "Seite : 6 / 18", "Seite : 7 / 18"], True),
        (["Batch: 1", "Batch: 2", "Batch: 3"], False),
        (["Invoice 1001", "Invoice 1002", "Invoice 1003"], False),
        (["Invoice 1", "Invoice 2", "Invoice 3"], False),
        (["Our purchase order no. 11", "Our purchase order no. 12", "Our purchase order no. 13"], False),
        (["1001", "1002", "1003"], False),
        (["Boats", "Crews", "Routes"], False),
    ],
)
def test_a_running_header_repeats_or_counts_the_pages(texts, runs, label):
    pages = ([block(label, text, top=0.05), BODY] for text in texts)
    assert first_types(*pages) == ["header" if runs else "paragraph"] * 3


@pytest.mark.parametrize("pattern", ["ES-{}", "5-1{}", "❦ {} ❦"])
def test_a_page_number_may_carry_a_mark(pattern):
    assert (
        first_types(*([block("header", pattern.format(n), top=0.05), BODY] for n in (2, 3))) == ["header"] * 2
    )


def test_it_must_repeat_in_the_same_place_and_outside_the_text():
    assert (
        first_types(*([block("header", "Boats", top=top), BODY] for top in (0.03, 0.08))) == ["paragraph"] * 2
    )
    pages = (
        [block("paragraph", "Total", top=0.1), block("paragraph", name, top=0.05), BODY] for name in "abc"
    )
    assert first_types(*pages) == ["paragraph"] * 3


def test_on_a_single_page_only_its_number_is_left_out():
    edges = block("header", "Invoice QC-20418", top=0.05), BODY, block("footer", "1", top=0.95)
    assert [one.type for one in next(finish(extracted(edges))).blocks] == ["paragraph", "paragraph", "footer"]


def section(kind, title, chance, top=0.1, **style):
    """A block in a heading's place, with the text that follows it."""
    style = {"size": 12, "bold": True, "face": "Sans 0", "left": 72} | style
    body = block("paragraph", PROSE * 3, top + 0.025, face="Serif 0", left=72, heading_chance=0.002)
    before = [block("paragraph", PROSE * 3, top - 0.08, face="Serif 0", left=72)] if top > 0.2 else []
    return [*before, block(kind, title, top, heading_chance=chance, **style), body]


def test_a_title_labelled_a_header_is_a_heading_like_the_others():
    pages = section("heading", "Income", 0.95, 0.05), section("header", "Balance Sheet", 0.3, 0.05)
    assert first_types(*pages) == ["heading", "heading"]


def test_a_scans_header_need_not_be_read_the_same_each_time():
    texts = "Harbour Ferry Manual", "Harbour Ferry Manual.", "Harbour Fery Manual"
    assert (
        first_types(*([block("paragraph", text, 0.05, origin="ocr"), BODY] for text in texts))
        == ["header"] * 3
    )


@pytest.mark.parametrize(
    "outline",
    [
        [("PART I", 2), ("Item 1. Accounts", 3), ("Note 1 – Policies", 4), ("Basis", 5),
         ("Note 2 – Sales", 4), ("Item 2. Review", 3), ("PART II", 2)],
        [("I. Boats", 2), ("A. Hulls", 3), ("B. Engines", 3), ("II. Crews", 2), ("References", 2)],
        [("I. Boats", 2), ("H. Hulls", 3), ("I. Engines", 3), ("II. Crews", 2)],
        [("2 Methods", 2), ("2.1 Methods", 3), ("2.1.1 Sites", 4), ("3 Results", 2), ("Outlook", 2)],
        [("第一章 总则", 2), ("第一节 船舶", 3), ("一、渡轮", 4), ("（一）客船", 5), ("第二章 附则", 2)],
    ],
)  # fmt: skip
def test_numbering_gives_the_tree_when_all_headings_are_in_one_type(outline):
    pages = extracted(*([block("heading", text), BODY] for text, _ in outline))
    assert [(page.blocks[0].text, page.blocks[0].level) for page in finish(pages)] == outline


def test_a_stray_large_heading_does_not_push_a_numbered_series_down():
    sizes = {"I. Boats": 10, "Special offer": 18, "II. Crews": 10, "Advert": 18, "Part II": 10}
    pages = extracted([BODY], [block("heading", text, size=size) for text, size in sizes.items()])
    assert [one.level for one in list(finish(pages))[1].blocks] == [2] * 5


def test_a_large_warning_stays_inside_its_numbered_section():
    outline = [
        ("6 Care", 16, 2), ("6.5 Cleaning", 12, 3), ("Danger", 14, 4), ("6.5.1 Tank", 10, 4), ("Caution", 14, 5),
        ("6.5.2 Tray", 10, 4), ("6.5.3 2-Cup Spout", 10, 4), ("6.5.4 Lid", 10, 4),
        ("Appendices", 20, 2), ("7 Tables", 16, 2),
    ]  # fmt: skip
    pages = extracted([BODY], [block("heading", text, size=size) for text, size, _ in outline])
    assert [one.level for one in list(finish(pages))[1].blocks] == [level for *_, level in outline]


def test_pages_from_the_middle_of_a_document_leave_room_for_the_levels_above():
    pages = extracted([BODY], [block("heading", text) for text in ("C. Hulls", "D. Paint", "IV. Crews")])
    assert [one.level for one in next(finish(pages[1:])).blocks] == [3, 3, 2]


def test_type_gives_the_tree_under_one_title_and_authors_are_no_headings():
    first = [
        block("heading", "Review Article", 0.08, size=20, italic=True, face="Italic 0", heading_chance=0.6),
        block(
            "heading",
            "The Ferries of the North Sea",
            0.11,
            size=20,
            bold=True,
            heading_chance=0.99,
            labelled_title=True,
        ),
        block("heading", "Ada Marsh and Ben Tern", 0.16, size=12, face="Serif 0", heading_chance=0.6),
        block("paragraph", f"Abstract. {PROSE * 3}", 0.22),
    ]
    later = [
        section("heading", text, 0.99, 0.3, size=size)
        for text, size in (("Boats", 14), ("Hulls", 12), ("Crews", 14))
    ]
    blocks = [one for page in finish(extracted(first, *later)) for one in page.blocks if one.level]
    assert [(one.text, one.level) for one in blocks] == [
        ("The Ferries of the North Sea", 1),
        ("Boats", 2),
        ("Hulls", 3),
        ("Crews", 2),
    ]


def test_a_logo_that_ocr_read_is_not_a_pdfs_title():
    first = [
        block("heading", "PUBLISHER", size=30, origin="ocr"),
        block("heading", "On Ferries", size=18),
        BODY,
    ]
    assert [one.text for one in next(finish(extracted(first))).blocks if one.level == 1] == ["On Ferries"]


def test_a_contents_page_finds_headings_and_their_levels():
    entries = [
        block("paragraph", f"{text} ..... 2", listed=True, left=x)
        for text, x in (("Boats", 50), ("Hulls", 70))
    ]
    later = [section("paragraph", text, 0.3, 0.3, size=10) for text in ("Boats", "Hulls")]
    assert [page.blocks[1].level for page in finish(extracted(entries, *later))] == [None, 2, 3]


def test_a_nested_list_keeps_its_depth_overleaf():
    def item(marker, level, left):
        return block("list_item", "text", marker=marker, level=level, left=left)

    pages = extracted([item("1.", 1, 50), item("•", 2, 70)], [item("•", 1, 70), item("2.", 1, 50)])
    assert [one.level for page in finish(pages) for one in page.blocks] == [1, 2, 2, 1]


def test_pages_come_out_a_window_behind():
    finisher = Finisher()
    counts = [len(finisher.add(page)) for page in extracted(*[[BODY]] * (LOOKAHEAD + 3))]
    assert (counts, len(finisher.close())) == ([0] * LOOKAHEAD + [1] * 3, LOOKAHEAD)


def headings_of(path):
    blocks = (one for page in pagelift.parse(path) for one in page.blocks)
    return [(one.level, one.text) for one in blocks if one.type == "heading"]


def test_bookmarks_name_headings_that_look_like_text(tmp_path):
    content = f"<p>2 Methods</p><p>{PROSE * 3}</p><p>2.1 Methods</p><p>{PROSE * 3}</p><p><b>Sites</b> {PROSE * 3}</p>"
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", content)) as document:
        document.set_toc([[1, "2 Methods", 1], [2, "2.1 Methods", 1], [3, "Sites", 1]])
        document.save(tmp_path / "a.pdf")
    assert headings_of(tmp_path / "a.pdf") == [(1, "2 Methods"), (2, "2.1 Methods"), (3, "Sites")]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_tags_name_headings_that_look_like_text(tmp_path):
    outline = [(1, "Boats"), (2, "Hulls"), (3, "Paint"), (2, "Engines")]
    content = "".join(f"<h{level}>{text}</h{level}><p>{PROSE * 3}</p>" for level, text in outline)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(
            f"<style>* {{font: 14px serif}}</style>{content}<p style='font: bold 22px serif'>Buy now</p>{PROSE}"
        )
        page.pdf(path=tmp_path / "a.pdf", tagged=True, margin={"top": "4cm", "left": "2cm"})
    assert headings_of(tmp_path / "a.pdf") == outline


def test_scans_get_evidence_from_other_pages(tmp_path):
    images = []
    for number, word in enumerate(("Boats", "Crews", "Routes"), 1):
        page = pymupdf.open().new_page()
        page.insert_text((72, 60), "Harbour Ferry Manual", fontsize=10)
        page.insert_text((400, 60), f"Invoice {1000 + number}", fontsize=10)
        page.insert_textbox((72, 200, 520, 400), f"{word} come first. {PROSE * 2}")
        images.append(page.get_pixmap(dpi=150).pil_image())
    images[0].save(tmp_path / "a.tiff", save_all=True, append_images=images[1:])
    for number, page in enumerate(pagelift.parse(tmp_path / "a.tiff"), 1):
        assert [one.text for one in page.blocks if one.type == "header"] == ["Harbour Ferry Manual"]
        assert f"Invoice {1000 + number}" in [one.text for one in page.blocks]


def test_a_sentence_goes_on_from_a_columns_last_single_line_but_a_label_keeps_apart_from_its_value():
    def texts(left, right_top):
        blocks = [
            Block(type="paragraph", text=left, bbox=(50, 700, 280, 712)),
            Block(type="paragraph", text="prove in June.", bbox=(310, right_top, 540, right_top + 12)),
        ]
        page = Page(source="a", page=1, width=600, height=800, unit="pt", blocks=blocks)
        return [one.text for one in shown_blocks(page, keep_headers=False)]

    sentence = "The timetable is expected to im-"
    assert texts(sentence, 60) == ["The timetable is expected to improve in June."]
    assert len(texts(sentence, 700)) == len(texts("Outlook", 60)) == 2


def test_an_unsure_block_that_is_set_like_the_headings_is_one():
    others = [
        section("heading", text, 0.99, 0.3, size=10) for text in ("Fares", "Winter routes", "Crews", "Piers")
    ]
    pages = finish(extracted(*others[:2], section("paragraph", "Tides", 0.4, 0.3, size=10), *others[2:]))
    assert [page.blocks[1].type for page in pages] == ["heading"] * 5


def test_each_smaller_size_of_a_plain_document_is_a_deeper_level(tmp_path):
    outline = [(1, "On Ferries"), (2, "Boats"), (3, "Hulls"), (4, "Paint"), (2, "Crews")]
    first, *pages = (f"<h{level}>{text}</h{level}><p>{PROSE * 4}</p>" for level, text in outline)
    assert headings_of(write_pdf(tmp_path / "a.pdf", first + pages[0], *pages[1:])) == outline


def test_a_running_header_that_changes_with_each_short_chapter_is_no_heading():
    pages = []
    for title in ("A. The First Ferries", "B. Steam and Diesel", "C. The New Harbour"):
        head = block("heading", title, 0.05, size=9, italic=True, face="Italic 0", heading_chance=0.7)
        pages += [
            section("heading", title, 0.99, 0.19),
            [head, block("paragraph", PROSE * 9, 0.1, face="Serif 0")],
        ]
    assert [kind == "heading" for kind in first_types([BODY], *pages)[1:]] == [True, False] * 3


def test_a_companys_name_above_each_statement_does_not_replace_the_item():
    pages = [[BODY], section("heading", "Item 8. Financial Statements", 0.99, size=10)]
    for title in ("BALANCE SHEETS", "STATEMENTS OF INCOME", "STATEMENTS OF CASH FLOWS"):
        name, own = (
            section("heading", text, 0.9, top, size=10)[0]
            for text, top in (("HARBOUR FERRY COMPANY", 0.07), (title, 0.09))
        )
        pages.append([name, own, block("table", "Fares\t12", 0.13)])
    levels = [one.level for page in finish(extracted(*pages)) for one in page.blocks if one.level]
    assert levels[0] == 2
    assert min(levels[1:]) > 2


def test_a_clause_that_has_a_bookmark_is_no_heading_and_a_heading_keeps_its_number(tmp_path):
    clause = f"Delivery. {PROSE * 2}".strip()
    content = (
        f"<p>{PROSE * 3}</p><p>{clause}</p><p><b>5.{'&nbsp;' * 8}Duties of the Crew</b></p><p>{PROSE * 3}</p>"
    )
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", content)) as document:
        document.set_toc([[1, clause, 1], [1, "Duties of the Crew", 1]])
        document.save(tmp_path / "a.pdf")
    assert headings_of(tmp_path / "a.pdf") == [(1, "5. Duties of the Crew")]
