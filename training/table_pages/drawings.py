"""Charts and diagrams in SVG. Their labels stand in rows and columns among rules, but they are no tables."""

from __future__ import annotations

import math
from random import Random

from training.table_pages import words

_FILLS = ("#79c", "#e96", "#aaa", "#8b6")


class _Drawing:
    def __init__(self, random: Random, width: float, height: float) -> None:
        self.random, self.width, self.height = random, width, height
        self.size = random.uniform(5, 9)
        self._parts: list[str] = []

    def text(self, x: float, y: float, content: object, anchor: str = "middle") -> None:
        for index, line in enumerate(str(content).split("\n")):
            place = f'x="{x:.1f}" y="{y + 1.2 * index * self.size:.1f}" text-anchor="{anchor}"'
            self._parts.append(f'<text {place} font-size="{self.size:.1f}">{line}</text>')

    def box(
        self, x: float, y: float, across: float, down: float, fill: str = "none", is_edged: bool = True
    ) -> None:
        place = f'x="{x:.1f}" y="{y:.1f}" width="{across:.1f}" height="{down:.1f}"'
        self._parts.append(
            f'<rect {place} fill="{fill}" stroke="{"#555" if is_edged else "none"}" stroke-width="0.6"/>'
        )

    def line(self, *points: tuple[float, float]) -> None:
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self._parts.append(f'<polyline points="{corners}" fill="none" stroke="#555" stroke-width="0.6"/>')

    def legend(self, x: float, y: float, entries: int, is_upright: bool) -> None:
        across, down = (0, 1.6 * self.size) if is_upright else (9 * self.size, 0)
        for index in range(entries):
            self.box(x + across * index, y + down * index, 5, 5, _FILLS[index % len(_FILLS)])
            self.text(x + across * index + 8, y + down * index + 5, words.word(self.random).title(), "start")
        if self.random.random() < 0.4:
            self.box(x - 4, y - 4, across * (entries - 1) + 9 * self.size, down * (entries - 1) + 14)

    def html(self) -> str:
        random = self.random
        if random.random() < 0.5:
            self.box(1, 1, self.width - 2, self.height - 2)
        view = f'width="{self.width:.0f}pt" viewBox="0 0 {self.width:.0f} {self.height:.0f}"'
        picture = f"<svg {view}>{''.join(self._parts)}</svg>"
        caption = f"<p>Figure {random.randint(1, 9)}. {words.sentence(random)}</p>"
        return random.choice([picture + caption, picture + caption, caption + picture, picture])


def chart(random: Random, width: float) -> str:
    """Bars, upright or lying, or lines."""
    drawing = _Drawing(random, max(150, width * random.uniform(0.6, 1)), random.randint(130, 260))
    series, is_lying = random.choice([1, 1, 2, 3, 4]), random.random() < 0.3
    legend = random.choice(["below", "beside", "inside"]) if series > 1 else ""
    left, top = drawing.width * (0.3 if is_lying else 0.12), random.choice([10, 28])
    right, foot = drawing.width * (0.72 if legend == "beside" else 0.92), drawing.height - 48
    if top > 10:
        drawing.text(drawing.width / 2, 16, words.label(random, random.randint(2, 5), "title"))
    _axes(drawing, (left, top, right, foot), is_lying)
    _series(drawing, (left, top, right, foot), is_lying, series)
    if legend == "below":
        drawing.legend(left, foot + 32, min(series, int((right - left) / 9 / drawing.size)), is_upright=False)
    elif legend:
        drawing.legend(right + (10 if legend == "beside" else -70), top + 15, series, is_upright=True)
    return drawing.html()


def _axes(drawing: _Drawing, plot: tuple[float, float, float, float], is_lying: bool) -> None:
    random, (left, top, right, foot) = drawing.random, plot
    ticks, form = random.randint(3, 10), random.choice(["{:.0f}", "{:.0f}", "{:.0f}%", "{:.1f}", "{:,.0f}"])
    step = random.choice([1, 5, 10, 20, 500, 2000])
    has_grid, has_second_axis = random.random() < 0.65, random.random() < 0.15
    for tick in range(ticks + 1):
        x, y = left + tick * (right - left) / ticks, foot - tick * (foot - top) / ticks
        is_long = has_grid or not tick
        if is_lying:
            drawing.text(x, foot + 12, form.format(tick * min(step, 20)))
            drawing.line((x, top if is_long else foot), (x, foot + 3))
        else:
            drawing.text(left - 5, y + 3, form.format(tick * step), "end")
            drawing.line((left - 3, y), (right if is_long else left, y))
            if has_second_axis:
                drawing.text(right + 4, y + 3, tick * 2, "start")
    if random.random() < 0.5:
        drawing.box(left, top, right - left, foot - top, random.choice(["none", "none", "#0002"]))
    elif random.random() < 0.7:
        drawing.line((left, top), (left, foot), (right, foot))


def _series(drawing: _Drawing, plot: tuple[float, float, float, float], is_lying: bool, series: int) -> None:
    random, (left, top, right, foot) = drawing.random, plot
    along, reach = (foot - top, right - left) if is_lying else (right - left, foot - top)
    count = random.randint(2, max(3, min(14, int(along / drawing.size / (1.6 if is_lying else 3.5)))))
    step, kind = along / count, random.choice(["stacked", "grouped", "grouped" if is_lying else "lines"])
    has_values, has_years, has_grid, is_edged = (
        random.random() < chance for chance in (0.55, 0.4, 0.25, 0.6)
    )
    for index in range(count):
        start = (top if is_lying else left) + index * step
        if is_lying:
            name = words.label(random, 3)[: int(2 * left / drawing.size) - 3]
            drawing.text(left - 5, start + step / 2 + 3, 2010 + index if has_years else name, "end")
        else:
            lines = (
                words.word(random)[: int(1.7 * step / drawing.size)] for _ in range(random.randint(1, 2))
            )
            drawing.text(start + step / 2, foot + 12, 2010 + index if has_years else "\n".join(lines).title())
            drawing.line((start, top if has_grid else foot), (start, foot + 3))
        base = 0.0
        for number in range(series):
            length, thickness, at = random.uniform(0.15, 0.9) * reach, 0.66 * step, start + step / 6
            if kind == "stacked":
                length /= series
            elif kind == "grouped":
                thickness /= series
                at += number * thickness
            value, fill = f"{length:.1f}" if has_values else "", _FILLS[number]
            label = base + length / 2 if kind == "stacked" and series > 1 else length + 8
            if is_lying:
                drawing.box(left + base, at, length, thickness, fill, is_edged)
                drawing.text(left + label + 4, at + thickness / 2 + 3, value)
            else:
                if kind == "lines":
                    drawing.line((at, foot - length), (at + step, foot - random.uniform(0.15, 0.9) * reach))
                else:
                    drawing.box(at, foot - base - length, thickness, length, fill, is_edged)
                drawing.text(at + thickness / 2, foot - label + 3, value)
            if kind == "stacked":
                base += length


def pie(random: Random, width: float) -> str:
    drawing = _Drawing(random, max(150, width * random.uniform(0.6, 1)), random.randint(130, 220))
    slices, has_legend = random.randint(3, 9), random.random() < 0.5
    x, y, radius = drawing.width * (0.35 if has_legend else 0.5), drawing.height / 2, drawing.height / 3
    for index in range(slices):
        angle = 2 * math.pi * (index + random.random() / 2) / slices
        across, down = radius * math.cos(angle), radius * math.sin(angle)
        drawing.line((x, y), (x + across, y + down))
        name = "" if has_legend else words.label(random, 1) + random.choice(["\n", ", "])
        drawing.text(x + 1.4 * across, y + 1.2 * down, f"{name}{random.randint(1, 40)}%")
    if has_legend:
        drawing.legend(drawing.width * 0.72, 15, slices, is_upright=True)
    return drawing.html()


def diagram(random: Random, width: float) -> str:
    """Boxes in rows, with lines between them, as in a flow chart or an organisation chart."""
    rows, pitch = random.randint(2, 6), random.randint(34, 60)
    drawing = _Drawing(random, max(150, width * random.uniform(0.6, 1)), rows * pitch + 10)
    most, fill = max(2, int(drawing.width / 10 / drawing.size)), random.choice(["none", "#dde6ee"])
    count, is_regular = random.randint(2, min(most, 6)), random.random() < 0.4
    for row in range(rows):
        count = count if is_regular else random.randint(1, min(most, 6))
        step, y, height = drawing.width / count, 10 + row * pitch, pitch * random.uniform(0.45, 0.7)
        across = min(0.75 * step, 14 * drawing.size)
        for x in (step * (index + 0.5) for index in range(count) if random.random() < 0.85):
            lines = [
                words.word(random).title() for _ in range(random.randint(1, 1 + (height > 3 * drawing.size)))
            ]
            if random.random() < 0.85:
                drawing.box(x - across / 2, y, across, height, fill)
            drawing.text(x, y + height / 2 + (1 - 0.6 * len(lines)) * drawing.size, "\n".join(lines))
            if row < rows - 1:
                bend, target = y + (height + pitch) / 2, random.choice([x, x, drawing.width / 2])
                drawing.line((x, y + height), (x, bend), (target, bend), (target, y + pitch))
                drawing.text(x + 3, bend + 3, words.sometimes(random, words.word(random), 0.15), "start")
    return drawing.html()
