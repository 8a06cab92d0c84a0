"""Read a page's JSON as an editor may have saved it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from pagelift.records.errors import InputError, InvalidEditError
from pagelift.records.page import Page

_MOST_PROBLEMS = 3  # that one message names


def page_from_json(data: bytes, extra: Literal["forbid", "ignore"] = "forbid") -> Page:
    """Parse a page's JSON. Raises InputError with the line of a syntax error, or with the invalid fields."""
    try:
        # A number that is not finite would be written back as null.
        values = json.loads(data, parse_constant=lambda _: None)
        page = Page.model_validate_json(json.dumps(values, allow_nan=False), extra=extra)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: invalid JSON: {error.msg}") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: the text is not UTF-8; save the file in that encoding") from error
    except ValidationError as error:
        problems = (f"{_path(one['loc'])}: {one['msg']}" for one in error.errors()[:_MOST_PROBLEMS])
        raise InputError("; ".join(problems)) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"invalid JSON: {error}") from error
    page.stages = dict(sorted(page.stages.items()))
    return page


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Turn an InputError about an edit into one that names the edited file."""
    try:
        yield
    except InputError as error:
        raise InvalidEditError(f"{path}: {error}. Correct the file, or delete it to undo the edit") from error


def _path(location: tuple[int | str, ...]) -> str:
    """Return a field's path, such as `blocks[3].type`."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return path.removeprefix(".") or "the page"
