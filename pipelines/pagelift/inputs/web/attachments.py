"""Tell a message's body from its attachments."""

from __future__ import annotations

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator, Sequence
from email.message import EmailMessage
from typing import NamedTuple

import filetype

from pagelift.records.errors import InputError

_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_SUFFIX = re.compile(r"(.*)(\.\d?[A-Za-z][A-Za-z\d]{0,4})")
_LONGEST_NAME = 58  # characters, which leaves room for four bytes each
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


class Attachment(NamedTuple):
    name: str  # safe as a file's name, and unlike the others
    content: bytes


def read_message(data: bytes) -> EmailMessage:
    try:
        return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    except (RecursionError, ValueError, IndexError) as error:
        raise InputError("the message is damaged") from error


def payload_of(part: EmailMessage) -> bytes:
    if part.get_content_maintype() == "message":
        as_received = email.policy.default.clone(refold_source="none")
        return b"".join(inner.as_bytes(policy=as_received) for inner in part.get_payload())  # type: ignore[union-attr]
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def bodies_of(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts that a mail program shows as the body.

    Among alternatives, HTML is preferred for its structure.
    """
    if part.get_content_maintype() != "multipart":
        if part.get_content_type() in ("text/plain", "text/html") and not (
            part.is_attachment() or part.get_filename()
        ):
            yield part
        return
    choices = [list(bodies_of(inner)) for inner in _inner(part)]
    if part.get_content_subtype() == "alternative":
        choices = [choice for choice in choices if any(payload_of(body).strip() for body in choice)]
        choices = sorted(
            choices, key=lambda choice: any(one.get_content_subtype() == "html" for one in choice)
        )[-1:]
    elif part.get_content_subtype() == "related":
        choices = choices[:1]
    yield from (body for choice in choices for body in choice)


def leaves_of(part: EmailMessage) -> Iterator[EmailMessage]:
    """Every part with content. A message within this one counts as one."""
    if part.get_content_maintype() == "multipart":
        yield from (leaf for inner in _inner(part) for leaf in leaves_of(inner))
    else:
        yield part


def _inner(part: EmailMessage) -> list[EmailMessage]:
    return [inner for inner in part.iter_parts() if isinstance(inner, EmailMessage)]


def addresses_of(part: EmailMessage) -> list[str]:
    """Return the addresses (cid: and Content-Location) by which the body may refer to a part."""
    key, place = str(part.get("Content-ID", "")).strip("<> "), str(part.get("Content-Location", "")).strip()
    return [address for address in (key and f"cid:{key}", place) if address]


def attachments_of(message: EmailMessage) -> list[Attachment]:
    """Return a message's attachments, without signatures and the pictures that its body shows."""
    html = b"".join(payload_of(body) for body in bodies_of(message))
    found: dict[str, Attachment] = {}
    for part in leaves_of(message):
        is_named = part.is_attachment() or part.get_filename()
        is_shown = any(address.encode(errors="replace") in html for address in addresses_of(part))
        is_of_page = part.get_content_type() in ("text/plain", "text/html") or "Content-Location" in part
        if (is_shown and part.get_content_maintype() == "image") or part.get_content_type() in _SIGNATURES:
            continue
        if is_named or not is_of_page:
            name = _name_for(part, found)
            found[name.casefold()] = Attachment(name, payload_of(part))
    return list(found.values())


def attachment_in(data: bytes, indexes: Sequence[int]) -> bytes:
    """Return an attachment's content. `indexes` is its path through any attached messages."""
    for index in indexes:
        if not (found := attachments_of(read_message(data))[index : index + 1]):
            raise InputError("the message no longer has this attachment")
        data = found[0].content
    return data


def _name_for(part: EmailMessage, taken: dict[str, Attachment]) -> str:
    """Return a safe, unique file name for an attachment. A missing suffix is guessed from the content."""
    guessed = filetype.guess_extension(payload_of(part))
    usual = f".{guessed}" if guessed else mimetypes.guess_extension(part.get_content_type()) or ""
    name = (
        _UNSAFE_IN_A_NAME.sub("_", re.split(r"[/\\]", part.get_filename() or "")[-1]).strip(". ")
        or "attachment"
    )
    stem, suffix = (match[1], match[2]) if (match := _SUFFIX.fullmatch(name)) else (name, usual)
    name, number = stem[:_LONGEST_NAME] + suffix, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem[:_LONGEST_NAME]}-{number}{suffix}"
    return name
