"""Drawing a chart as an SVG file, with matplotlib and no Qt."""

import io
import warnings
from itertools import count, cycle
from xml.dom import minidom

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from qa_gui.evaluation.charts import Chart
from qa_gui.wording import printable

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "decoylens",  # or its ids are random
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
}
_MARK_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
_WIDTH, _HEIGHT = 7.5, 4.2
"""Of the plotting area, in inches."""
_MOST_NAMES, _LONGEST_NAME = 60, 40
_MOST_TOOLTIPS = 2000


def svg_text(chart: Chart) -> str:
    """The same chart always gives the same text, whatever the user's matplotlibrc says. Its words stay text."""
    file = io.StringIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer draws the text, in its own fonts
        figure = Figure((_HEIGHT if chart.diagonal else _WIDTH, _HEIGHT))
        axes = figure.add_axes((0, 0, 1, 1))
        _label(axes, chart, _plot_series(axes, chart))
        figure.savefig(
            file, format="svg", bbox_inches="tight", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return _with_tooltips(file.getvalue(), chart)


def _plot_series(axes: Axes, chart: Chart) -> list[Line2D]:
    dashes, colours = cycle(["-", "--", ":"]), cycle(_MARK_COLOURS)
    # Each series of marks is a wider ring than the last, so that scores with the same pick all show.
    sizes = count(6 if chart.ticks else 10, 3)
    for number, series in enumerate(chart.series):
        [line] = axes.plot(series.x, series.y, "o", gid=f"series-{number}", label=printable(series.label))
        if series.kind == "line":
            line.set(marker="", linestyle=next(dashes), color="#222222", linewidth=0.8)
        elif series.kind == "dots":
            line.set(markersize=5.5, color="#0072b2", alpha=0.6, markeredgewidth=0)
        else:
            line.set(markersize=next(sizes), color=next(colours), fillstyle="none", markeredgewidth=1.5)
    lines = list(axes.lines)
    if chart.diagonal:
        limits = *axes.get_xlim(), *axes.get_ylim()
        ends = min(limits), max(limits)
        axes.plot(ends, ends, color="#888888", linewidth=0.8, zorder=1.9)
        axes.set(xlim=ends, ylim=ends)
    return lines


def _label(axes: Axes, chart: Chart, lines: list[Line2D]) -> None:
    axes.set(xlabel=printable(chart.x_title), ylabel=printable(chart.y_title))
    axes.set_title(printable(chart.title), loc="left", y=1, pad=24, fontsize=12, fontweight="bold")
    axes.text(0, 1.03, printable(chart.caption), transform=axes.transAxes)
    axes.legend(handles=lines, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, labelspacing=1.2)
    if chart.ticks:
        places = range(0, len(chart.ticks), len(chart.ticks) // _MOST_NAMES + 1)
        names = [printable(chart.ticks[place][-_LONGEST_NAME:]) for place in places]
        axes.set_xticks(places, names, rotation=50, horizontalalignment="right", rotation_mode="anchor", fontsize=8)


def _with_tooltips(svg: str, chart: Chart) -> str:
    """Give each point its name as a title, which matplotlib has no way to do."""
    document = minidom.parseString(svg)
    groups = {group.getAttribute("id"): group for group in document.getElementsByTagName("g")}
    for number, series in enumerate(chart.series):
        if 0 < len(series.names) <= _MOST_TOOLTIPS:
            points = groups[f"series-{number}"].getElementsByTagName("use")
            for point, name in zip(points, series.names, strict=True):
                title = point.appendChild(document.createElement("title"))
                title.appendChild(document.createTextNode(printable(name)))
    return document.getElementsByTagName("svg")[0].toxml() + "\n"
