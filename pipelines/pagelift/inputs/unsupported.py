"""Name the files that can't be parsed."""

from __future__ import annotations

import re

_TEXTS = {
    rb"(?is)\W*(<\?xml.*?)?<(!doctype html|html|head|body|script)": "an HTML page",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"\xd0\xcf\x11\xe0": "an Office file or an Outlook message",
}
# Documents and archives that can't be parsed, but that a user would miss.
_BY_SUFFIX = {
    "a picture in a format that is not supported": "jxl dng psd svg",
    "an Office file of a kind that is not supported": "pages numbers xlsb",
    "a document in a format that is not supported": "mobi djvu djv xps oxps ps eps",
    "mail in a format that is not supported": "msg mbox pst",
    "an archive": "zip tar tgz gz bz2 xz 7z rar cbz cbr",
}


def unsupported_suffix(suffix: str) -> str | None:
    """What a file with this suffix is, if it is a document or an archive."""
    bare = suffix.lower().removeprefix(".")
    return next((name for name, suffixes in _BY_SUFFIX.items() if bare in suffixes.split()), None)


def other_content(head: bytes) -> str | None:
    """What a file that starts with these bytes is, if it is a document or an archive."""
    import filetype

    if text := next((name for pattern, name in _TEXTS.items() if re.match(pattern, head)), None):
        return text
    found = filetype.guess(head)
    name = unsupported_suffix(found.extension) if found else None
    return f"{name} ({found.extension.upper()})" if name else None
