"""The `extract` command."""

from __future__ import annotations

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.files import SUFFIXES, csv_lines, save, tables_of
from pagelift.fields.record import Record
from pagelift.fields.spec import load_spec
from pagelift.fields.stored import StoredRecords
from pagelift.records.errors import ConfigError
from pagelift.records.text.joining import counted
from pagelift_cli import display

log = logging.getLogger("pagelift")


def run_extract(folder: Path, fields: str, target: Path | None, date_order: DateOrder | None) -> int:
    """Returns the exit status."""
    display.start(quiet=False, verbose=False)
    if target and target.suffix.lower() not in SUFFIXES:
        raise ConfigError(f"-o {target}: the name must end in one of {', '.join(SUFFIXES)}")
    spec = load_spec(fields)
    stored, records = StoredRecords(folder, spec, date_order), list[Record]()
    with display.progress() as bars:
        for record in stored:
            records.append(record)
            if sys.stderr.isatty():
                bars.update(
                    "extract", f"{len(records)} of {len(stored.names)}", len(records), len(stored.names)
                )
            if record.error:
                display.error(f"{record.source}: {record.error}", one_line=True)
            if record.warning:
                log.warning("%s: %s", record.source, record.warning)
    if target:
        written = save(records, spec, target, stored.mode)
        display.say(f"Wrote {' and '.join(map(str, written))}.")
    else:
        for line in csv_lines(tables_of(records, spec)["Documents"]):
            shown = f"{display.harmless(line.rstrip())}\n" if sys.stdout.isatty() else line
            sys.stdout.buffer.write(shown.encode())
        sys.stdout.buffer.flush()
    display.say(_summary(records, has_reasons=bool(target and target.suffix.lower() == ".jsonl")))
    return int(any(record.error for record in records))


def _summary(records: Sequence[Record], has_reasons: bool) -> str:
    values = [value for record in records for value in record.fields.values()]
    found = sum(value.value is not None for value in values)
    doubted = sum(bool(value.candidates) for value in values)
    text = f"Found {found} of {counted(len(values), 'value')} in {counted(len(records), 'document')}"
    advice = "" if has_reasons else "; -o FILE.jsonl gives the reasons and the candidates"
    return f"{text}. Ambiguous, and so left empty: {doubted}{advice}." if doubted else f"{text}."
