"""A chart as a table of the values that are stored with it."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format

from pagelift.inputs.office.number_formats import displayed, in_full
from pagelift.inputs.office.package import is_true, value_at
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import Builder, GridCell
from pagelift.inputs.structured.file import Item
from pagelift.inputs.structured.text import Text

_Points = dict[int, str]  # by their index


class _Series(NamedTuple):
    name: str
    categories: _Points
    values: _Points


def chart_items(chart: Node, builder: Builder) -> list[Item]:
    """Return a chart's title as a caption, and a table for each run of series with the same categories."""
    from_1904 = is_true(value_at(chart, "{*}date1904"))
    title = _title(chart.find("{*}chart/{*}title"))
    axes = [
        (name_of(axis), _title(axis.find("{*}title")))
        for axis in chart.iter("{*}catAx", "{*}dateAx", "{*}valAx")
    ]
    corner = next((text for name, text in axes if name != "valAx"), axes[0][1] if axes else "")
    caption = "; ".join(filter(None, [title, *(text for _, text in axes if text != corner)]))
    items: list[Item] = [Text(caption).block("caption")] if caption else []
    series = [one for one in _all_series(chart, from_1904) if one.values]
    for categories, group in groupby(series, lambda one: one.categories):
        columns = list(group)
        indexes = sorted({*categories, *(index for one in columns for index in one.values)})
        rows = [[corner, *(one.name for one in columns)]]
        rows += [
            [
                categories.get(at, "" if categories else str(at + 1)),
                *(one.values.get(at, "") for one in columns),
            ]
            for at in indexes
        ]
        items.append(builder.table([[GridCell(Text(text)) for text in row] for row in rows]))
    return items if series else [*items, "a chart has no stored values, and was left out"]


def _all_series(chart: Node, from_1904: bool) -> list[_Series]:
    found = []
    for series in chart.iterfind(".//{*}plotArea/*/{*}ser"):
        parts = {name_of(child): child for child in series}
        name = _title(parts.get("tx"))
        categories = _points(parts.get("cat", parts.get("xVal")), from_1904)
        found.append(_Series(name, categories, _points(parts.get("val", parts.get("yVal")), from_1904)))
        found.append(_Series(f"{name} (size)", categories, _points(parts.get("bubbleSize"), from_1904)))
    # Newer kinds, such as waterfalls and treemaps, keep their data apart from the series.
    data = {node.get("id"): node for node in chart.iterfind("{*}chartData/{*}data")}
    for series in chart.iterfind(".//{*}plotAreaRegion/{*}series"):
        if (own := data.get(value_at(series, "{*}dataId"))) is not None:
            categories, values = (_points(own.find(f"{{*}}{tag}"), from_1904) for tag in ("strDim", "numDim"))
            found.append(_Series(_title(series.find("{*}tx")), categories, values))
    return found


def _title(node: Node | None) -> str:
    lines = () if node is None else node.iter("{*}p", "{*}v")
    return str(
        Text(" ".join("".join(part.text or "" for part in line.iter("{*}t", "{*}v")) for line in lines))
    )


def _points(source: Node | None, from_1904: bool) -> _Points:
    """Return a series' values or categories by index, with multi-level categories joined.

    The innermost level is stored first, and an outer one only where it changes.
    """
    if source is None:
        return {}
    points: _Points = {}
    for level in source.findall(".//{*}lvl") or [source]:
        code = level.findtext(".//{*}formatCode") or level.get("formatCode")
        is_numeric = code is not None or any(True for _ in level.iter("{*}numCache", "{*}numLit"))
        own = {}
        for point in level.iter("{*}pt"):
            text = "".join(point.itertext()).strip()
            own[integer(point.get("idx"))] = _number(text, code or "", from_1904) if is_numeric else text
        outer = ""
        for index in sorted(points):
            outer = own.get(index, outer)
            points[index] = f"{outer} {points[index]}"
        points = points or own
    return points


def _number(text: str, number_format: str, from_1904: bool) -> str:
    """Format a chart's value without rounding, as a date or a percentage if its format says so."""
    try:
        value = float(text)
    except ValueError:
        return text
    if is_date_format(number_format):
        return displayed(value, "yyyy-mm-dd" if number_format == "m/d/yyyy" else number_format, from_1904)
    return f"{in_full(value * 100)}%" if number_format.endswith(("0%", "#%")) else in_full(value)
