"""Drawing a chart as an SVG file, with no Qt."""

from collections.abc import Callable, Iterator
from itertools import cycle
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation.charts import Chart, Series

_WIDTH, _HEIGHT = 720, 400
"""Of the plotting area, in pixels, as are all lengths here."""
_LEFT, _TOP, _LEGEND = 80, 60, 190
_INK, _GRID = "#222222", "#e4e4e4"
_DOTS = "#0072b2"
_MARKS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
_DASHES = ("none", "6 3", "2 3")
_MOST_NAMES = 60
_MOST_TOOLTIPS = 2000

Scale = Callable[[float], float]


def add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    """Add a child. An attribute's underscores become hyphens, and the text stays text whatever it holds."""
    values = {name.replace("_", "-"): value for name, value in attributes.items()}
    child = SubElement(
        parent, tag, {name: f"{v:.1f}" if isinstance(v, float) else str(v) for name, v in values.items()}
    )
    child.text = "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
    return child


def svg_text(chart: Chart) -> str:
    width = _HEIGHT if chart.diagonal else _WIDTH
    right, bottom = _LEFT + width, _TOP + _HEIGHT
    under = 30 + 5 * min(max(map(len, chart.ticks), default=0), 40)
    size = {"width": str(_LEFT + _WIDTH + _LEGEND), "height": str(bottom + under + 25)}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "12"} | size)
    add(svg, "rect", "", fill="white", **size)
    add(svg, "text", chart.title, x=_LEFT, y=24, font_size=16, font_weight="bold")
    add(svg, "text", chart.caption, x=_LEFT, y=44)

    xs, ys = (np.concatenate([getattr(series, axis) for series in chart.series]) for axis in "xy")
    if chart.diagonal:
        xs = ys = np.concatenate([xs, ys])
    (to_x, x_ticks), (to_y, y_ticks) = _axis(xs, _LEFT, right), _axis(ys, bottom, _TOP)
    for tick in y_ticks:
        add(svg, "line", x1=_LEFT, x2=right, y1=to_y(tick), y2=to_y(tick), stroke=_GRID)
        add(svg, "text", f"{tick:g}", x=_LEFT - 6, y=to_y(tick) + 4, text_anchor="end")
    named = [(float(place), name) for place, name in enumerate(chart.ticks)][:: len(chart.ticks) // _MOST_NAMES + 1]
    for tick, name in named or [(tick, f"{tick:g}") for tick in x_ticks]:
        add(svg, "line", x1=to_x(tick), x2=to_x(tick), y1=_TOP, y2=bottom, stroke=_GRID)
        place = f"translate({to_x(tick):.1f} {bottom + 16})" + " rotate(-50)" * bool(named)
        add(svg, "text", name[-40:], transform=place, text_anchor="end" if named else "middle", font_size=11)
    add(svg, "rect", x=_LEFT, y=_TOP, width=width, height=_HEIGHT, fill="none", stroke=_INK)
    if chart.diagonal:
        add(svg, "line", x1=_LEFT, y1=bottom, x2=right, y2=_TOP, stroke="#888888")
    add(svg, "text", chart.x_title, x=_LEFT + width / 2, y=bottom + under + 10, text_anchor="middle")
    add(svg, "text", chart.y_title, transform=f"translate(22 {_TOP + _HEIGHT / 2}) rotate(-90)", text_anchor="middle")

    styles: dict[str, Iterator[dict[str, object]]] = {
        "dots": cycle([{"fill": _DOTS, "fill_opacity": "0.6"}]),
        "line": cycle({"fill": "none", "stroke": _INK, "stroke_dasharray": dashes} for dashes in _DASHES),
        "marks": cycle({"fill": "none", "stroke": colour, "stroke_width": 2} for colour in _MARKS),
    }
    radius = 2.0 if chart.ticks else 5.0
    for row, series in enumerate(chart.series):
        # Each series of marks is a wider ring than the last, so that scores with the same pick all show.
        radius += 1.8 * (series.kind == "marks")
        group = add(svg, "g", "", **next(styles[series.kind]))
        key = right + 22, _TOP + 10 + 24 * row
        _draw(group, series, [(to_x(x), to_y(y)) for x, y in zip(series.x, series.y, strict=True)], key, radius)
        add(svg, "text", series.label, x=key[0] + 18, y=key[1] + 4)
    return tostring(svg, encoding="unicode") + "\n"


def _draw(
    group: Element, series: Series, points: list[tuple[float, float]], key: tuple[int, int], radius: float
) -> None:
    """The series, and its sample in the legend at `key`."""
    if series.kind == "line":
        add(group, "polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points))
        add(group, "line", x1=key[0] - 12, x2=key[0] + 12, y1=key[1], y2=key[1])
        return
    radius = radius if series.kind == "marks" else 3.5
    add(group, "circle", cx=key[0], cy=key[1], r=radius)
    for (x, y), name in zip(points, series.names, strict=True):
        circle = add(group, "circle", cx=x, cy=y, r=radius)
        if len(points) <= _MOST_TOOLTIPS:
            add(circle, "title", name)


def _axis(values: Floats, start: int, end: int) -> tuple[Scale, list[float]]:
    """Where a value lies between two pixels, and round values to label."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.04 * (high - low) or 0.05 * abs(high) or 0.05
    low, high = low - margin, high + margin
    steps = 10 ** np.floor(np.log10((high - low) / 8)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax((high - low) / steps <= 8)]
    ticks = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0
    return lambda value: float(start + (value - low) / (high - low) * (end - start)), ticks.tolist()
