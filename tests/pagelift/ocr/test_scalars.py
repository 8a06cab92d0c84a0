"""Records hold Python's numbers. Comparing NumPy's gives a `numpy.bool`, which can't multiply a string or be saved."""

import dataclasses

import numpy as np
import pymupdf
import pytest

from pagelift import pipeline
from tests.helpers import CASES, parse_here


def numpy_scalars(value, name):
    if isinstance(value, np.generic):
        yield name
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from numpy_scalars(getattr(value, field.name, None), f"{type(value).__name__}.{field.name}")
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numpy_scalars(item, name)


@pytest.mark.parametrize("name", ["check_boxes.pdf", "table_ruled.pdf"])
def test_no_stage_puts_a_numpy_scalar_into_a_scans_records(name, tmp_path, monkeypatch):
    found, extract = set(), pipeline.extract_page

    def check(state, _):
        found.update(numpy_scalars(state, "state"))

    stages = [step for stage in pipeline.STAGES for step in (stage, check)]
    monkeypatch.setattr(extract, "__defaults__", (stages,))
    with pymupdf.open(CASES / name) as document:
        document[0].get_pixmap(dpi=100).save(tmp_path / "a.png")
    assert parse_here(tmp_path / "a.png").blocks
    assert not found
