"""Strip a JPEG's metadata, which may say where, when and by whom it was taken."""

from __future__ import annotations

import re

# In compressed data, 0xFF is followed by 0 or by a restart marker, so the search passes over it.
_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd8]")
_START = b"\xff\xd8"
_END = b"\xff\xd9"
_METADATA = {*range(0xE0, 0xF0), 0xFE}  # application segments, and comments
_ADOBE = 0xEE  # the segment that says how the colours are coded
_SCAN = 0xDA  # compressed data follows this segment


def without_metadata(jpeg: bytes) -> bytes:
    """Remove a JPEG's metadata without recompressing it.

    Trailing data, such as a preview or a video, is dropped too.
    """
    pieces, marker = [_START], _MARKER.search(jpeg)
    while marker and marker[0] != _END:
        kind, length = marker[0][1], int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        end = marker.end() + length
        following = _MARKER.search(jpeg, end)
        if kind == _SCAN:
            end = following.start() if following else len(jpeg)
        if kind not in _METADATA or kind == _ADOBE:
            pieces.append(jpeg[marker.start() : end])
        marker = following
    return b"".join([*pieces, _END])
