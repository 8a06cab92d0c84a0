"""What the engine processes ran, for report.json."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from pagelift.config.values import Shape, show_shape
from pagelift.inference.shared.messages import Ran


class EngineReport(BaseModel):
    shapes: list[str]  # every shape that ran, in warming up too
    runs: int  # batches run for pages
    fill: float  # the share of those batches' columns that held input, not padding
    seconds: float  # spent running them
    ready_seconds: float  # from the start of the engine process until this model was ready


@dataclass
class Usage:
    """Running totals for one model in one engine process, across its restarts."""

    ready_seconds: float = 0
    shapes: set[Shape] = field(default_factory=set)
    runs: int = 0
    used_columns: int = 0
    all_columns: int = 0
    seconds: float = 0

    def add(self, ran: Ran) -> None:
        self.shapes.add(ran.shape)
        self.runs += 1
        self.used_columns += ran.columns
        self.all_columns += ran.shape[0] * ran.shape[3]
        self.seconds += ran.seconds


def summarise(engines: Iterable[dict[str, Usage]]) -> dict[str, EngineReport]:
    """One entry for each stage, over all engine processes."""
    by_stage: dict[str, list[Usage]] = {}
    for engine in engines:
        for stage, usage in engine.items():
            by_stage.setdefault(stage, []).append(usage)
    return {stage: _report(by_stage[stage]) for stage in sorted(by_stage)}


def _report(parts: list[Usage]) -> EngineReport:
    shapes = sorted({shape for part in parts for shape in part.shapes}, key=lambda shape: shape[2:])
    all_columns = sum(part.all_columns for part in parts)
    return EngineReport(
        shapes=[show_shape(shape) for shape in shapes],
        runs=sum(part.runs for part in parts),
        fill=round(sum(part.used_columns for part in parts) / max(1, all_columns), 3),
        seconds=round(sum(part.seconds for part in parts), 3),
        ready_seconds=round(max(part.ready_seconds for part in parts), 3),
    )
