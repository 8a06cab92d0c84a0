"""Tell whether a web address goes on in the next line."""

from __future__ import annotations

import re

_ADDRESS = re.compile(r"(?:https?|ftp):|www\.|\bdoi:|\b10\.\d{4,}/", re.IGNORECASE)
_OPENS_ANOTHER = re.compile(r"[(<\[]?(?:https?:|www\.|doi:)|(?:and/or|he/she|his/her|e\.g\.|i\.e\.)")
_PART = re.compile(r"[\w~%#?&=/.+-]*(?:/|\w[._=?#&%]\w)")  # what no word of a sentence looks like
_NEVER_LAST = (*"_=&#%~+", "//", "www.", "http:", "https:", "doi:")


def address_goes_on(before: str, after: str, link: str | None = None) -> bool:
    """Return whether a URL or DOI at the end of `before` continues in `after`.

    `link` is the target of the hyperlink at the end of `before`, if there is one.
    """
    end, start = before.rpartition(" ")[2], after.partition(" ")[0]
    if not _ADDRESS.search(end) or (_OPENS_ANOTHER.match(start) and not end.endswith(_NEVER_LAST)):
        return False
    if link and (rest := link.partition(end.lstrip("(<[")))[1]:
        return bool(rest[2]) and rest[2].startswith(start.rstrip(".,;:)>]") or start)
    if end.endswith(_NEVER_LAST):
        return True
    if end.endswith("."):  # a sentence would not start in lower case, nor would a year follow a number
        return start[0].islower() or (start[0].isdigit() and (end[-2].isdigit() or bool(_PART.match(start))))
    if end.endswith(("/", "?")):
        return bool(_PART.match(start) or re.fullmatch(r"\w*[-\d][\w-]{4,}[.,;)>]*", start))
    return (end[-1].isalnum() or end[-1] == ":") and bool(_PART.match(start)) and not start[0].isupper()
