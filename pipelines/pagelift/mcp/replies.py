"""Keep a reply short enough for an agent's context."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.records.errors import ConfigError

LONGEST_REPLY = 20_000  # characters
_LONGEST_NOTES = 2_000  # characters
_ROOM_FOR_ADVICE = 200  # characters


def reply(text: str, start: int, notes: Sequence[str] = ()) -> str:
    """Return the text from `start`, cut at the end of a paragraph or a line, and how to get the rest."""
    if start and not 0 < start < len(text):
        raise ConfigError(f"start is {start}, but the text has {len(text)} characters")
    tail = shortened("".join(f"\n\n[Note: {note}]" for note in notes), _LONGEST_NOTES)
    room = LONGEST_REPLY - _ROOM_FOR_ADVICE - len(tail)
    if len(text) - start <= room:
        return text[start:] + tail
    breaks = (text.rfind(gap, start + room // 2, start + room) + 1 for gap in ("\n\n", "\n", " "))
    end = next(filter(None, breaks), start + room)
    advice = f"{len(text) - end} more characters. To go on, repeat this call with start={end}."
    return f"{text[start:end]}{tail}\n\n[{advice}]"


def shortened(text: str, length: int = LONGEST_REPLY - _ROOM_FOR_ADVICE) -> str:
    return text if len(text) <= length else f"{text[:length]}… and more"
