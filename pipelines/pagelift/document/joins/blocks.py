"""Join the paragraphs, list items, listings and tables that the end of a column or a page has cut in two."""

from __future__ import annotations

import textwrap
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from pagelift.config.settings import Output
from pagelift.document.comments import Comments
from pagelift.document.joins.rows import as_last_row
from pagelift.document.joins.sentences import joined_text
from pagelift.document.joins.tables import joined_table, repeats_caption, repeats_head, says_continued
from pagelift.document.outline.contents import without_leader
from pagelift.geometry.boxes import Box
from pagelift.records.document import DocumentBlock, document_blocks
from pagelift.records.extracted import Missing
from pagelift.records.page import Block, Page
from pagelift.records.spans import note_marks
from pagelift.records.text.joining import ends_a_sentence, is_cjk, starts_in_lower_case
from pagelift.records.text.notes import opening_mark
from pagelift.records.text.spelling import PageWords, Spelling

# Joining stops at this many characters, and at this many blocks held back, so that memory stays bounded.
_LONGEST_TEXT = 100_000  # characters
_MOST_HELD = 100  # blocks
_ASIDES = ("footnote", "header", "footer")
_FLOATS = ("figure", "table", "caption")  # a sentence may go on past these
_PAGES_OF_SPELLING = 12
_LONGEST_HEADER = 80  # characters
_HEAD_OF_PAGE = 0.22  # of its height
_SLACK = 2  # points
_SHORTEST_LINE = 30  # characters in a full line of a column
_FULL_LINE = 0.05  # of a block's width, by which its last line may fall short of the margin


class Joiner:
    """Takes finished pages in order, and gives their blocks, holding back those that the next page may continue."""

    def __init__(self, output: Output) -> None:
        self._output, self._last_page, self._last_missing = output, 0, 0
        self._held: list[DocumentBlock] = []
        self._open_headings: list[DocumentBlock] = []
        self._words: deque[PageWords] = deque(maxlen=_PAGES_OF_SPELLING)
        self._comments = Comments()
        self._last_blocks: Sequence[Block] = ()

    def add(self, page: Page | Missing) -> list[DocumentBlock]:
        if isinstance(page, Missing):
            self._last_missing = page.number
            return self.close()
        due = []
        if page.page > max(self._last_page, self._last_missing) + 1:
            # Any section may have ended on the pages that were not asked for.
            due, self._open_headings = self.close(), []
        return due + (self._add_stated(page) if page.origin == "file" else self._add_printed(page))

    def _add_printed(self, page: Page) -> list[DocumentBlock]:
        self._words.append(PageWords.of(page))
        spelling = Spelling(self._words)
        blocks = _across_columns(_kept(page, self._output.keep_headers), spelling, _FLOATS)
        blocks = [without_leader(block) for block in blocks]
        if self._output.comments:
            self._comments.add(page, blocks)
        follows = self._output.join_pages and page.page == self._last_page + 1
        is_another = any(_replaces(new, old) for new in page.blocks if new.shown for old in self._last_blocks)
        self._last_blocks = page.blocks
        if follows:
            self._continue_note(blocks, spelling)
        follows = follows and not (is_another and _open_table(self._held) is not None)
        if follows and not (self._continue_table(blocks, spelling) or self._take_last_row(blocks, spelling)):
            self._continue_text(blocks, page, spelling)
        self._last_page, blocks = page.page, self._held + blocks
        ends: tuple[int | None, ...] = (
            _last_index(blocks, _ASIDES),
            _last_index(blocks, _ASIDES + _FLOATS),
            _open_table(blocks),
        )
        ends += (_host_of_last_note(blocks, page.page),)
        cut = min(
            (end for end in ends if end is not None and len(blocks) - end <= _MOST_HELD), default=len(blocks)
        )
        self._held = blocks[cut:]
        _hand_out_notes(blocks[:cut], blocks)
        return [self._in_outline(block) for block in self._comments.among(blocks[:cut])]

    def _add_stated(self, page: Page) -> list[DocumentBlock]:
        """Add a page of a structured file, and return the blocks that are complete.

        The file defines where each block ends, so only a table that it marks as continued is joined.
        """
        blocks, end = (
            [without_leader(b) for b in _kept(page, self._output.keep_headers)],
            _open_table(self._held),
        )
        if self._output.comments:
            self._comments.add(page, blocks)
        rest = next((block for block in blocks if block.continues), None)
        if rest and end is not None and self._output.join_pages and self._last_page == page.page - 1:
            self._held[end].take_rest(rest)
            blocks = [block for block in blocks if block is not rest]
        self._last_page, blocks = page.page, self._held + blocks
        cut = _open_table(blocks)
        due, self._held = (blocks, []) if cut is None else (blocks[:cut], blocks[cut:])
        _hand_out_notes(due, blocks)
        return [self._in_outline(block) for block in self._comments.among(due)]

    def close(self) -> list[DocumentBlock]:
        held, self._held = self._held, []
        _hand_out_notes(held, held)
        return [self._in_outline(block) for block in (*self._comments.among(held), *self._comments.rest())]

    def _in_outline(self, block: DocumentBlock) -> DocumentBlock:
        """Set a block's parent heading and its path of headings."""
        above = self._open_headings
        if block.type == "heading":
            above = [heading for heading in above if (heading.level or 1) < (block.level or 1)]
            self._open_headings = [*above, block]
        block.parent = above[-1].id if above else None
        block.headings = tuple(heading.text for heading in above)
        return block

    def _continue_note(self, blocks: list[DocumentBlock], spelling: Spelling) -> None:
        """Join the page's first footnote to the previous page's last one, if it continues it."""
        end = next((at for at in reversed(range(len(self._held))) if self._held[at].type == "footnote"), None)
        notes = [block for block in blocks if block.type == "footnote"]
        if end is None or not notes or notes[0].note or self._held[end].pages[-1] != self._last_page:
            return
        before, after = self._held[end], notes[0]
        is_cut = not ends_a_sentence(before.text) and starts_in_lower_case(after.text)
        # Text without a mark above linked footnotes can only be a continuation.
        is_left_over = before.note and not opening_mark(after.text) and any(note.note for note in notes[1:2])
        if (is_cut or is_left_over or (before.note and starts_in_lower_case(after.text))) and len(
            before.text
        ) < _LONGEST_TEXT:
            self._held[end] = _joined_text(before, after, spelling)
            blocks.remove(after)

    def _continue_table(self, blocks: list[DocumentBlock], spelling: Spelling) -> bool:
        """Join the page's first table to the held one that it continues, and return whether it did.

        Notices such as "continued" are dropped.
        """
        end, start = (
            _open_table(self._held),
            next((at for at, block in enumerate(blocks) if block.cells), None),
        )
        if end is None or start is None:
            return False
        before, after = self._held[end], blocks[start]
        between = [block for block in self._held[end + 1 :] + blocks[:start] if block.type not in _ASIDES]
        own = [
            caption
            for caption in before.captions
            if not (caption in between and says_continued(caption.text))
        ]
        notices = [block for block in between if repeats_caption(before, block) and block not in own]
        others = [block for block in between if block not in notices]
        # Logos may lie between the two parts, but then a "continued" notice or a repeated header is required.
        if any(block.type != "figure" for block in others) or (
            others and not (notices or repeats_head(before, after))
        ):
            return False
        if not (whole := joined_table(before.model_copy(update={"captions": own}), after, spelling)):
            return False
        self._held[end] = whole
        self._held = [block for block in self._held if block not in notices]
        blocks[: start + 1] = [block for block in blocks[:start] if block not in notices]
        return True

    def _take_last_row(self, blocks: list[DocumentBlock], spelling: Spelling) -> bool:
        end, body = _last_index(self._held, _ASIDES), [block for block in blocks if block.type not in _ASIDES]
        if end is None or not self._held[end].cells or not body:
            return False
        level = [block for block in body if block.bbox[1] < body[0].bbox[3]]
        row = None if any(block.type in _FLOATS for block in level) else as_last_row(self._held[end], level)
        if not (row and (whole := joined_table(self._held[end], row, spelling))):
            return False
        self._held[end], blocks[:] = whole, [block for block in blocks if block not in level]
        return True

    def _continue_text(self, blocks: list[DocumentBlock], page: Page, spelling: Spelling) -> None:
        """Move the page's first block into the held block that it continues, if there is one."""
        for skipped in (_ASIDES, _ASIDES + _FLOATS):
            end = _last_index(self._held, skipped)
            starts = (
                index
                for index, block in enumerate(blocks)
                if block.type not in skipped and (skipped == _ASIDES or not _may_be_a_header(block, page))
            )
            start = next(starts, None)
            if end is None or start is None:
                continue
            if skipped != _ASIDES and not _resumes_sentence(blocks[start]):
                continue
            if whole := _continued(self._held[end], blocks[start], spelling):
                self._held[end] = whole
                del blocks[start]
                return


def joined_blocks(pages: Iterable[Page | Missing], output: Output) -> Iterator[DocumentBlock | Missing]:
    """Yield a whole document's joined blocks, with each missing page at its place among them."""
    joiner = Joiner(output)
    for page in pages:
        yield from joiner.add(page)
        if isinstance(page, Missing):
            yield page
    yield from joiner.close()


def _replaces(new: Block, old: Block) -> bool:
    """Return whether a header has changed, as an invoice's number does where the next invoice begins."""
    if new.type != "header" or not Box(*new.bbox).touches(Box(*old.bbox)):
        return False
    return old.type == "header" or not set(new.text.split()).isdisjoint(old.text.split()[:1])


def _host_of_last_note(blocks: list[DocumentBlock], page: int) -> int | None:
    """Return the index of the block that refers to the page's last footnote.

    That block is held back, because the footnote may continue on the next page.
    """
    last = next((block for block in reversed(blocks) if block.type == "footnote"), None)
    if not last or not last.note or last.pages[-1] != page:
        return None
    return next((at for at, block in enumerate(blocks) if last.note in _notes_marked_in(block)), None)


def _notes_marked_in(block: DocumentBlock) -> list[str | None]:
    return [mark.note for part in (*block.captions, block) for mark in note_marks(part)]


def _hand_out_notes(due: Sequence[DocumentBlock], blocks: Sequence[DocumentBlock]) -> None:
    """Attach to each block in `due` the footnotes that it and its captions refer to."""
    if notes := {block.note: block for block in blocks if block.note}:
        for block in (block for block in due if not block.describes):
            block.notes = [notes[name] for name in dict.fromkeys(_notes_marked_in(block)) if name in notes]


def _open_table(blocks: list[DocumentBlock]) -> int | None:
    """Return the index of the last table, if the next page may continue it."""
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        if block.cells:
            return index
        if block.type not in (*_ASIDES, "figure") and not says_continued(block.text):
            return None
    return None


def _may_be_a_header(block: Block, page: Page) -> bool:
    """Return whether a block looks like a page header.

    A header that is not known to repeat stays in the text, but should not split a sentence.
    """
    is_a_line = block.type == "paragraph" and len(block.lines) <= 2 and len(block.text) <= _LONGEST_HEADER
    return is_a_line and block.bbox[3] < _HEAD_OF_PAGE * page.height and not starts_in_lower_case(block.text)


def _resumes_sentence(block: Block) -> bool:
    """Return whether a block is a paragraph that starts in lower case.

    After a figure or a table, that is the only evidence that a sentence continues.
    """
    return block.type == "paragraph" and starts_in_lower_case(block.text)


def _last_index(blocks: list[DocumentBlock], skipped: tuple[str, ...]) -> int | None:
    return next((index for index in reversed(range(len(blocks))) if blocks[index].type not in skipped), None)


def shown_blocks(page: Page, keep_headers: bool, with_comments: bool = False) -> list[DocumentBlock]:
    """Return the blocks of a single page, in reading order and joined across columns."""
    blocks, comments = _kept(page, keep_headers), Comments()
    blocks = blocks if page.origin == "file" else _across_columns(blocks, Spelling([PageWords.of(page)]))
    if with_comments:
        comments.add(page, blocks)
    return [*comments.among(blocks), *comments.rest()]


def _kept(page: Page, keep_headers: bool) -> list[DocumentBlock]:
    return [block for block in document_blocks(page) if keep_headers or not block.is_left_out]


def _across_columns(
    blocks: Iterable[DocumentBlock], spelling: Spelling, skipped: tuple[str, ...] = ()
) -> list[DocumentBlock]:
    """Join the blocks that continue in the next column.

    A sentence may continue past blocks of the `skipped` types, which then follow it.
    """
    result: list[DocumentBlock] = []
    for block in blocks:
        # On a sheet of several pages, the notes and margins of one stand before the text of the next.
        asides = _ASIDES if skipped and block.type not in _ASIDES else ()
        end = _last_index(result, asides + (skipped if _resumes_sentence(block) else ()))
        if (
            end is not None
            and (_starts_next_column(result[end], block) or (result[end].note and block.type == "footnote"))
            and (whole := _continued(result[end], block, spelling))
        ):
            result[end] = whole
        else:
            result.append(block)
    return result


def _starts_next_column(last: DocumentBlock, block: Block) -> bool:
    # A single line may be a label with its value beside it, unless the sentence goes on far above it.
    goes_on_above = (
        _resumes_sentence(block) and len(last.text) > _SHORTEST_LINE and block.bbox[3] < last.bbox[1]
    )
    beside = block.bbox[0] > last.bbox[2] and (
        len(last.lines) > 1 or goes_on_above or last.type == "footnote"
    )
    if block.cells:  # tables that start level with each other merely stand side by side
        return beside and block.bbox[3] < last.bbox[1] and repeats_head(last, block)
    if block.bbox[2] < last.bbox[0] and block.bbox[1] > last.bbox[3]:  # the third of four pages on a sheet
        return _resumes_sentence(block) and len(last.lines) > 1
    return beside and block.bbox[3] < last.bbox[3] + _SLACK


def _continued(before: DocumentBlock, after: DocumentBlock, spelling: Spelling) -> DocumentBlock | None:
    """Return the two blocks joined, or None if the second does not continue the first."""
    if before.type == after.type == "table":
        return joined_table(before, after, spelling)
    if before.type == after.type == "code" and len(before.text) < _LONGEST_TEXT:
        return _joined_code(before, after)
    return _joined_text(before, after, spelling) if reads_on(before, after) else None


def _joined_code(before: DocumentBlock, after: DocumentBlock) -> DocumentBlock:
    """Join two parts of a code listing.

    Each part's indentation is relative to its own left edge, so the second is indented like the line of the
    first that it aligns with.
    """
    rows = [row for row in before.text.splitlines() if row]
    indents = (
        row[: len(row) - len(row.lstrip())]
        for line in before.lines
        for row in rows
        if abs(line.bbox[0] - after.bbox[0]) < _SLACK and row.lstrip().startswith(line.text)
    )
    text = before.text + "\n" + textwrap.indent(after.text, next(indents, ""))
    return _as_one(before, after, text, len(before.text) + 1)


def reads_on(before: Block, after: Block) -> bool:
    if before.type == after.type == "footnote":
        return starts_in_lower_case(after.text) and not (after.note or ends_a_sentence(before.text))
    if before.type not in ("paragraph", "list_item") or after.type != "paragraph":
        return False
    if not (before.text and after.text) or ends_a_sentence(before.text):
        return False
    if len(before.text) > _LONGEST_TEXT or "\n" in before.text + after.text:
        return False
    if starts_in_lower_case(after.text):
        return True
    # In a script without case, or before a name, the last line must reach the margin.
    left, _, right, _ = before.bbox
    full = len(before.lines) > 1 and before.lines[-1].bbox[2] > right - _FULL_LINE * (right - left)
    open_ended = before.text[-1].isalpha() or before.text[-1] in ",，、-"
    return full and open_ended and (is_cjk(after.text[0]) or len(after.lines) > 1)


def _joined_text(before: DocumentBlock, after: DocumentBlock, spelling: Spelling) -> DocumentBlock:
    text, spans, offset = joined_text(before, after, spelling)
    whole = _as_one(before, after, text, offset)
    whole.spans = spans
    return whole


def _as_one(before: DocumentBlock, after: DocumentBlock, text: str, offset: int) -> DocumentBlock:
    """Merge two blocks into one with the given text. `offset` is where the second one's text begins."""
    boxes = [*before.boxes, *(part.moved(offset) for part in after.boxes)]
    whole = before.model_copy(update={"text": text, "boxes": boxes, "lines": after.lines, "bbox": after.bbox})
    return whole.no_surer_than(after)
