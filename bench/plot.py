"""Draws latency and bandwidth against message size, as SVG.

The pictures have no background, and only colours of middle brightness, so they read on light and on dark pages.
"""

import itertools
import math
from html import escape
from typing import Callable, Iterator, NamedTuple

Figures = dict[str, dict[str, float]]  # nanoseconds, by row and then by library
Curve = list[tuple[int, float]]  # by size

WIDTH, HEIGHT = 720, 420
LEFT, RIGHT, TOP, BOTTOM = 56, 700, 84, 370
INK = "#767f8a"
COLOURS = ["#e0482e", "#2f81e0", "#1f9d63", "#a862dd", "#b58500", "#12969e"]
# Shapes tell the curves apart without colour.
MARKERS = ["m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-4.5l4.5 8h-9z", "m0-5l5 5-5 5-5-5z"]
NAMES = {"openmpi": "Open MPI", "mpich": "MPICH", "intel": "Intel MPI"}
SIZE_UNITS = {"M": 1 << 20, "K": 1 << 10, "": 1}


class Plot(NamedTuple):
    row: str
    title: str
    value: Callable[[int, float], float]  # of the size and the nanoseconds
    is_logarithmic: bool


PLOTS = {
    "latency": Plot("pingpong", "Latency in microseconds: lower is better", lambda _, time: time / 1e3, True),
    "bandwidth": Plot("bandwidth", "Bandwidth in GB/s: higher is better", lambda size, time: size / time, False),
}


class Axis(NamedTuple):
    """Leads from the values between `low` and `high` to the pixels between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float
    is_logarithmic: bool

    def pixel(self, value: float) -> float:
        low, high, place = (math.log(end) if self.is_logarithmic else end for end in (self.low, self.high, value))
        return round(self.start + (self.end - self.start) * (place - low) / (high - low), 1)


def curves_of(plot: Plot, figures: Figures) -> dict[str, Curve]:
    """A run that failed has an infinite time, and gives no point."""
    curves: dict[str, Curve] = {}
    for row, times in figures.items():
        name, _, label = row.partition("/")
        for library, time in times.items():
            if name == plot.row and math.isfinite(time):
                size = int(label.rstrip("KM")) * SIZE_UNITS[label.lstrip("0123456789")]
                curves.setdefault(library, []).append((size, plot.value(size, time)))
    return {library: sorted(curve) for library, curve in curves.items()}


def logarithmic_ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 2)
    ticks = [step * 10.0**decade for decade in decades for step in (1, 3)]
    first, last = max(tick for tick in ticks if tick <= low), min(tick for tick in ticks if tick > high)
    return [tick for tick in ticks if first <= tick <= last]


def linear_ticks(high: float) -> list[float]:
    decade = 10.0 ** math.floor(math.log10(high))
    step = next(part * decade for part in (0.2, 0.5, 1, 2) if high <= 7 * part * decade)
    return [index * step for index in range(math.ceil(high / step) + 1)]


def size_label(size: int) -> str:
    suffix, unit = next((suffix, unit) for suffix, unit in SIZE_UNITS.items() if size >= unit)
    return f"{size // unit} {suffix and suffix + 'i'}B"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(words)}</text>'


def grid(across: Axis, up: Axis, ticks: list[float]) -> Iterator[str]:
    line = f'stroke="{INK}" stroke-opacity="0.25"'
    for tick in ticks:
        yield f'<path d="M{LEFT} {up.pixel(tick)}H{RIGHT}" {line}/>'
        yield text(LEFT - 8, up.pixel(tick), f"{tick:g}", 'dy="4" text-anchor="end"')
    for power in range(0, 32, 2):
        if across.low <= (size := 1 << power) <= across.high:
            yield f'<path d="M{across.pixel(size)} {TOP}V{BOTTOM}" {line}/>'
            yield text(across.pixel(size), BOTTOM + 18, size_label(size), 'text-anchor="middle"')
    yield text((LEFT + RIGHT) / 2, HEIGHT - 10, "message size", 'text-anchor="middle"')


def lines(curves: dict[str, Curve], across: Axis, up: Axis) -> list[str]:
    """Each curve with its entry in the legend. The first is the boldest, and lies on top."""
    drawn: list[str] = []
    spacing = min(130, (RIGHT - LEFT) / len(curves))
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    for index, ((library, curve), (colour, marker)) in enumerate(zip(curves.items(), styles)):
        points = [f"{across.pixel(size)},{up.pixel(value)}" for size, value in curve]
        x, y = round(LEFT + index * spacing), TOP - 18
        stroke = f'fill="none" stroke="{colour}" stroke-width="{1.5 if index else 3}" stroke-linejoin="round"'
        drawn[:0] = [
            f'<g fill="{colour}">',
            f'<polyline points="{" ".join(points)}" {stroke}/>',
            f'<path d="M{x} {y}h26" {stroke}/>',
            f'<path d="{"".join(f"M{point}{marker}" for point in [*points, f"{x + 13},{y}"])}"/>',
            text(x + 32, y + 5, NAMES.get(library, library), 'font-size="14"'),
            "</g>",
        ]
    return drawn


def draw(plot: Plot, curves: dict[str, Curve], caption: str) -> str:
    sizes, values = zip(*itertools.chain(*curves.values()))
    ticks = logarithmic_ticks(min(values), max(values)) if plot.is_logarithmic else linear_ticks(max(values))
    across = Axis(min(sizes) / 1.3, max(sizes) * 1.3, LEFT, RIGHT, True)
    up = Axis(ticks[0], ticks[-1], BOTTOM, TOP, plot.is_logarithmic)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"',
        f'     role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">',
        f"<title>{plot.title}</title>",
        text(LEFT, 22, plot.title, 'font-size="17" font-weight="bold"'),
        text(LEFT, 42, caption),
        *grid(across, up, ticks),
        *lines(curves, across, up),
        "</svg>\n",
    ])


def fullest_placement(plot: Plot, placements: dict[float, Figures]) -> tuple[float, dict[str, Curve]]:
    """Times at different hops do not compare, so a plot shows one placement: that with the most points."""
    choices = [(hop, curves_of(plot, figures)) for hop, figures in placements.items()]
    return max(choices, key=lambda choice: sum(map(len, choice[1].values())))
