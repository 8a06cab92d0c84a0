"""The bullets and numbers that start list items."""

from __future__ import annotations

import re

_BULLETS = "•·●▪■□◦○‣⁃∙►▶➢➤✓✔❖◆◇-–—*"
TICKED, UNTICKED = CHECK_BOXES = "[x]", "[ ]"
_UNUSUAL_BULLET = re.compile(r"[o›»→⇒▸▹▷❑❒◊♦★]\s+(?=\S)")
_MARKER = re.compile(
    rf"[{re.escape(_BULLETS[:-4])}\ue000-\uf8ff]\s*"
    r"|(?:[-–—*](?! [-–—*])|(?!\(\d{3}\) \d)\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\."
    r"|\[(?:\d{1,3}|x| )\])\s+"
    r"|（\d{1,2}）\s*|\d{1,2}[、）]\s*|[①-⑳]\s*"
)


def marker_of(text: str) -> str:
    """The bullet or number that starts a text, with the space after it; empty if there is none."""
    match = _MARKER.match(text)
    return match[0] if match and match.end() < len(text) else ""


def unusual_bullet_of(item: str) -> str:
    """Return the unusual bullet that starts a known list item, or "". Elsewhere these signs are not bullets."""
    match = _UNUSUAL_BULLET.match(item)
    return match[0] if match else ""
