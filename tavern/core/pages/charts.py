"""Line charts, laid out in percentages so that the plot stretches and its text does not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from math import ceil, floor
from typing import NamedTuple

MOST_STEPS = 4


class Point(NamedTuple):
    """With no value, the line has a gap here. `tick` is written under the axis."""

    value: float | None
    tooltip: str = ""
    tick: str = ""


class Mark(NamedTuple):
    """Something to draw, at percentages from the left and from the top."""

    x: str = "0"
    y: str = "0"
    text: str = ""


@dataclass(frozen=True)
class Chart:
    description: str
    lines: list[str]
    areas: list[str]
    dots: list[Mark]
    levels: list[Mark]
    ticks: list[Mark]
    limit: Mark
    points: list[Mark]
    point_width: str


def line_chart(
    description: str,
    points: Sequence[Point],
    *,
    limit: float,
    limit_label: str,
    level_label: Callable[[int], str],
) -> Chart | None:
    """Evenly spaced points, on a scale that takes in zero and the limit. None if all are gaps."""
    values = [point.value for point in points if point.value is not None]
    if not values:
        return None
    levels = _round_levels(min(0, limit, *values), max(1, limit, *values))
    width = 100 / max(len(points) - 1, 1)

    def mark(index: int, value: float | None, text: str = "") -> Mark:
        y = 100 * (levels[-1] - (value or 0)) / (levels[-1] - levels[0])
        return Mark(f"{index * width:.2f}", f"{y:.2f}", text)

    stretches = groupby(enumerate(points), lambda each: each[1].value is not None)
    runs = [[mark(i, point.value) for i, point in run] for is_drawn, run in stretches if is_drawn]
    lines, zero = [" ".join(f"{each.x},{each.y}" for each in run) for run in runs], mark(0, 0).y
    return Chart(
        description=description,
        lines=lines,
        areas=[
            f"{run[0].x},{zero} {line} {run[-1].x},{zero}"
            for run, line in zip(runs, lines, strict=True)
        ],
        dots=[run[-1] for run in runs if len(run) == 1 or run is runs[-1]],
        levels=[mark(0, level, level_label(level)) for level in levels],
        ticks=[mark(i, 0, point.tick) for i, point in enumerate(points) if point.tick],
        limit=mark(0, limit, limit_label),
        points=[mark(i, p.value, p.tooltip) for i, p in enumerate(points) if p.value is not None],
        point_width=f"{width:.2f}",
    )


def _round_levels(low: float, high: float) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(each for each in steps if high - low <= each * (MOST_STEPS + 1))
    return range(floor(low / step) * step, ceil(high / step) * step + 1, step)
