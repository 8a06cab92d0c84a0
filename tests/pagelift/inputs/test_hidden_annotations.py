"""What is hidden does not come back as a link's address, a comment or a picture's description."""

import pymupdf
import pytest

from tests.helpers import text_of, text_png
from tests.hiding import BLACK, WHITE, WORD, add_field, cover, parsed, write

SECRET, PUBLIC = "mailto:Quigley@example.org", "https://example.org/ferry"
HIDING = {
    "painted over": lambda page: page.draw_rect(WORD, fill=BLACK),
    "partly painted over": lambda page: page.draw_rect((158, 188, 186, 204), fill=BLACK),
    "under an annotation": lambda page: cover(page, WORD, BLACK),
    "marked for redaction": lambda page: page.add_redact_annot(WORD),
}


def link(page, area, address):
    """Returns its object number."""
    page.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(area), "uri": address})
    return page.annot_xrefs()[-1][0]


def links_of(page):
    return {span.link for block in page.blocks for span in block.spans or () if span.link}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("how", HIDING)
def test_a_hidden_name_is_in_no_link_or_comment_around_it(how, rotation, tmp_path):
    def draw(page):
        write(page)
        link(page, (70, 188, 320, 204), SECRET)
        link(page, (70, 88, 150, 104), SECRET)  # the same link on another line
        link(page, (200, 88, 320, 104), PUBLIC)
        page.add_highlight_annot((70, 188, 320, 204)).set_info(content="The witness is Quigley")
        page.add_text_annot((400, 300), "Check the date")
        HIDING[how](page)
        page.set_rotation(rotation)

    page = parsed(tmp_path, draw)
    assert "Quig" not in page.model_dump_json()
    assert links_of(page) == {PUBLIC}
    assert [comment.text for comment in page.annotations] == ["Check the date"]


def test_a_link_around_the_bar_of_an_applied_redaction_is_left_out_but_one_on_a_black_band_is_not(tmp_path):
    def draw(page):
        page.draw_rect(WORD, fill=BLACK)
        link(page, (70, 188, 320, 204), SECRET)
        page.draw_rect((70, 300, 520, 330), fill=BLACK)
        page.insert_text(
            (110, 320),
            "Tickets for the morning ferry can be booked here until the day before.",
            color=(1, 1, 1),
        )
        link(page, (70, 300, 520, 330), PUBLIC)

    assert links_of(parsed(tmp_path, draw)) == {PUBLIC}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("key", ["OC", "F"])
def test_hidden_links_comments_and_their_replies_are_left_out(key, rotation, tmp_path):
    def draw(page):
        document, note = page.parent, page.add_text_annot((400, 300), "Ask Quigley")
        value = f"{document.add_ocg('review', on=False)} 0 R" if key == "OC" else "2"
        highlight = page.add_highlight_annot((70, 88, 150, 104))
        highlight.set_info(content="Quigley said so")
        for xref in (note.xref, highlight.xref, link(page, (70, 188, 320, 204), SECRET)):
            document.xref_set_key(xref, key, value)
        page.add_text_annot((400, 300), "Quigley agrees").set_irt_xref(note.xref)
        page.add_text_annot((400, 400), "Check the date").set_oc(document.add_ocg("open"))
        page.add_text_annot((400, 800), "Quigley is cropped off")
        link(page, (200, 88, 320, 104), PUBLIC)
        page.set_cropbox((10, 20, 590, 700))
        page.set_rotation(rotation)

    page = parsed(tmp_path, draw)
    assert "Quig" not in page.model_dump_json()
    assert links_of(page) == {PUBLIC}
    assert [comment.text for comment in page.annotations] == ["Check the date"]


@pytest.mark.parametrize(
    ("membership", "is_shown"),
    [
        ("/OCGs [ON OFF]", True),
        ("/OCGs [OFF]", False),
        ("/OCGs []", True),
        ("/OCGs [ON OFF] /P /AllOn", False),
        ("/OCGs ON /P /AllOn", True),
        ("/OCGs [ON OFF] /P /AnyOff", True),
        ("/OCGs ON /P /AnyOff", False),
        ("/OCGs [ON OFF] /P /AllOff", False),
        ("/VE [/And ON [/Not ON]]", False),
        ("/OCGs [OFF] /VE [/Or OFF [/Not OFF]]", True),
    ],
)
def test_content_in_several_layers_follows_their_policy(membership, is_shown, tmp_path):
    def draw(page):
        document = page.parent
        off, on = document.add_ocg("off", on=False), document.add_ocg("on")
        entries = membership.replace("OFF", f"{off} 0 R").replace("ON", f"{on} 0 R")
        layers = [document.get_new_xref() for _ in range(4)]
        for layer in layers:
            document.update_object(layer, f"<</Type/OCMD {entries}>>")
        write(page, oc=layers[0])
        with pymupdf.open() as other:
            other.new_page().insert_text((72, 500), "Stamped")
            page.show_pdf_page(page.rect, other, oc=layers[1])
        page.add_text_annot((400, 300), "Noted").set_oc(layers[2])
        document.xref_set_key(add_field(page, "Filled", 380).xref, "OC", f"{layers[3]} 0 R")

    page = parsed(tmp_path, draw)
    found = [word in text_of(page) for word in ("Quigley", "Stamped", "Filled")]
    assert [*found, bool(page.annotations)] == [is_shown] * 4


@pytest.mark.parametrize("hidden", [None, "picture", "label", "part", "part, by an annotation"])
def test_a_blacked_out_picture_has_no_description(hidden, tmp_path):
    def draw(page):
        document, area = page.parent, pymupdf.Rect(72, 300, 392, 500)
        picture = text_png(tmp_path / "a.png", "O", paper="lightblue")
        page.insert_image(area, filename=picture, keep_proportion=False)
        stream = page.get_contents()[-1]
        document.update_stream(
            stream, b"/Figure <</Alt (Quigley at the helm)>> BDC " + document.xref_stream(stream) + b" EMC"
        )
        document.xref_set_key(document.pdf_catalog(), "StructTreeRoot", "<</Type/StructTreeRoot/K[]>>")
        if hidden == "picture":
            page.draw_rect(area, fill=BLACK)
        elif hidden == "label":
            page.insert_text((200, 480), "Quigley")
            page.draw_rect((198, 468, 255, 484), fill=BLACK)
        elif hidden == "part":
            page.draw_rect((200, 320, 260, 380), color=None, fill=WHITE)
        elif hidden:
            cover(page, (200, 320, 260, 380), BLACK)
        else:  # a box with a label hides nothing on purpose
            page.draw_rect((198, 468, 255, 484), fill=WHITE)
            page.insert_text((200, 480), "The helm")

    assert ("Quigley" in parsed(tmp_path, draw, ocr="never").model_dump_json()) == (hidden is None)


def clip_away(page):
    page.insert_text((160, 300), "Quigley", fontsize=12)
    stream = page.get_contents()[-1]
    page.parent.update_stream(stream, b"q 0 0 150 842 re W n " + page.parent.xref_stream(stream) + b" Q")


def switch_off(page):
    page.insert_text((160, 300), "Quigley", fontsize=12, oc=page.parent.add_ocg("names", on=False))


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("hide", [clip_away, switch_off])
def test_a_name_that_is_never_drawn_is_in_no_link_or_comment_around_it(hide, rotation, tmp_path):
    def draw(page):
        write(page)
        for baseline in (300, 340):
            page.insert_text((72, baseline), "The skipper is", fontsize=12)
        hide(page)
        link(page, (70, 288, 220, 304), "https://example.org/Marlowe")
        link(page, (70, 328, 220, 344), PUBLIC)  # as wide, with nothing hidden in it
        page.add_highlight_annot((70, 288, 220, 304)).set_info(content="The skipper is Marlowe")
        page.set_rotation(rotation)

    page = parsed(tmp_path, draw)
    assert "Marlowe" not in page.model_dump_json()
    assert links_of(page) == {PUBLIC}


@pytest.mark.parametrize(
    ("area", "address", "is_kept"),
    [
        ((70, 188, 320, 204), "https://example.org/Quigley", False),  # around the hole in the sentence
        ((125, 188, 217, 204), "https://example.org/Quigley", False),  # up to its end
        ((70, 288, 260, 304), SECRET, False),  # after the last word
        ((70, 288, 260, 304), "mailto:office@example.org", True),
        ((70, 288, 260, 304), PUBLIC, True),
    ],
)
def test_a_link_around_the_gap_of_a_deleted_name_is_left_out(area, address, is_kept, tmp_path):
    def draw(page):
        page.insert_text((72, 300), "Write to the office or to", fontsize=12)
        link(page, area, address)

    assert links_of(parsed(tmp_path, draw)) == ({address} if is_kept else set())


@pytest.mark.parametrize("how", ["painted over", "partly painted over", "deleted under a bar"])
def test_a_page_that_is_read_by_ocr_has_no_comment_on_hidden_text(how, tmp_path):
    def draw(page):
        if how in HIDING:
            write(page)
        HIDING.get(how, HIDING["painted over"])(page)
        page.add_highlight_annot((70, 188, 320, 204)).set_info(content="The witness is Quigley")
        page.add_highlight_annot((70, 88, 150, 104)).set_info(content="Check the date")
        page.set_cropbox((60, 80, 340, 220))

    page = parsed(tmp_path, draw, ocr="always")
    assert [comment.text for comment in page.annotations] == ["Check the date"]
