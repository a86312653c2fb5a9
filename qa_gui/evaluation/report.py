"""An evaluation's output folder: CSV tables, SVG figures, and one page that shows them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from qa_gui.evaluation.accuracy import TRUTH, AccuracyTable, Mean, accuracy_table
from qa_gui.evaluation.benchmark_pool import BenchmarkPool
from qa_gui.evaluation.charts import BEST_OF_SEVEN, Chart, head_to_head, score_against_truth, target_ranges
from qa_gui.evaluation.metrics import METRICS
from qa_gui.evaluation.picks import Picks
from qa_gui.evaluation.refinement_accuracy import FIGURES, RefinementOutcome, summarise_refinements
from qa_gui.export import Cell, write_csv
from qa_gui.progress import Progress, silent
from qa_gui.storage import replacing_files, write_text
from qa_gui.wording import format_count, printable

PAGE = "evaluation.html"
ALL_SETS = "all sets"
_MEAN_HEADER = ("mean", "low", "high", "targets")
_DECIMALS = 4
_STYLE = (
    "body{font:14px sans-serif;margin:2em}table{border-collapse:collapse;margin:1em 0}img{display:block;margin:1em 0}"
    "td,th{padding:2px 10px;text-align:right;white-space:nowrap}td:first-child,th:first-child{text-align:left}"
    "th{border-bottom:1px solid}tr:nth-child(even){background:#f2f2f2}summary{cursor:pointer;padding:3px}"
)

Writers = dict[Path, Callable[[Path], None]]


@dataclass(frozen=True, eq=False)
class Evaluation:
    pools: Sequence[BenchmarkPool]
    """Each score has its direction."""
    picks: Sequence[Picks]
    """One for each pool."""
    compared: Sequence[str]
    """The scores in the figures. The first is set against the others."""
    notes: Sequence[str]
    failures: Sequence[str]
    """A line for each pool that is left out."""
    refinements: Mapping[BenchmarkPool, RefinementOutcome] = field(default_factory=dict)
    """Empty unless they were asked for."""

    @cached_property
    def sets(self) -> dict[str, list[BenchmarkPool]]:
        """The pools by set, then all together if there are several sets."""
        sets: dict[str, list[BenchmarkPool]] = {}
        for pool in self.pools:
            sets.setdefault(pool.group or "pools", []).append(pool)
        return sets | {ALL_SETS: list(self.pools)} if len(sets) > 1 else sets

    @cached_property
    def tables(self) -> dict[str, AccuracyTable]:
        return {name: accuracy_table(pools) for name, pools in self.sets.items()}

    def refinement_rows(self) -> list[list[str]]:
        """A header, and a row for each figure, with a column for each set. Empty if no model was refined."""
        outcomes = {
            name: [self.refinements[pool] for pool in pools if pool in self.refinements]
            for name, pools in self.sets.items()
        }
        summaries = {name: summarise_refinements(found) for name, found in outcomes.items() if found}
        rows = [
            [title, *("" if np.isnan(each[name]) else form.format(each[name]) for each in summaries.values())]
            for name, (title, form) in FIGURES.items()
        ]
        return [["Refine", *summaries], *(row for row in rows if any(row[1:]))] if summaries else []

    def heading(self, name: str) -> str:
        """Says what a set's table is of."""
        pools = self.sets[name]
        models = format_count(sum(len(pool.models) for pool in pools), "model")
        if len(pools) == 1:
            return f"{pools[0].label}: {models}"
        heading = f"{name}: {len(pools):,} targets, {models}"
        return f"{heading}, each set counting equally" if name == ALL_SETS else heading


def write_report(evaluation: Evaluation, folder: Path, progress: Progress = silent) -> None:
    writers = _files(evaluation)
    with replacing_files(folder, lambda: [REFINEMENTS] * (folder / PAGE).exists()) as draft:
        for done, (path, write) in enumerate(writers.items()):
            progress("Writing tables and figures", done, len(writers))
            write(draft / path)


def _files(evaluation: Evaluation) -> Writers:
    """For each file, by its path within the output folder: the function that writes it."""
    writers: Writers = {
        Path(name): partial(write_csv, header=header, rows=rows(evaluation)) for name, (header, rows) in TABLES.items()
    }
    if evaluation.refinements:
        header = ("set", "pool", *(each.name for each in fields(RefinementOutcome)))
        writers[Path(REFINEMENTS)] = partial(write_csv, header=header, rows=_refinement_rows(evaluation))
    page = Element("html", lang="en")
    head, body = _add(page, "head"), _add(page, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "title", "DecoyLens evaluation")
    _add(head, "style", _STYLE)
    _add(body, "h1", "DecoyLens evaluation")
    for note in (*evaluation.failures, *evaluation.notes):
        _add(body, "p", note)

    def show(parent: Element, folder: Path, charts: Mapping[str, Chart]) -> None:
        for name, chart in charts.items():
            path = Path("figures", folder, re.sub(r"[^\w.-]", "_", name) + ".svg")
            writers[path] = partial(_write_chart, chart)
            _add(parent, "img", src=quote(path.as_posix(), errors="surrogateescape"), alt=chart.title, loading="lazy")

    for name, table in evaluation.tables.items():
        _add(body, "h2", evaluation.heading(name))
        _add_table(body, table.header(), table.text_rows())
        if further := table.further_rows():
            _add_table(body, further[0], further[1:])
        show(body, Path(name), dict(_set_charts(evaluation.sets[name], evaluation.compared)))
    if refined := evaluation.refinement_rows():
        _add(body, "h2", "Refinement")
        _add_table(body, refined[0], refined[1:])
    _add(body, "h2", "Each target")
    for pool, picks in zip(evaluation.pools, evaluation.picks, strict=True):
        details = _add(body, "details")
        _add(details, "summary", pool.label)
        cells = zip(picks.titles, picks.names, picks.gdt_ts, strict=True)
        rows = [[title, model, *(f"{value:.3f}" for value in values)] for title, model, values in cells]
        _add_table(details, ["GDT_TS between the picks", "Model", *picks.titles], rows)
        charts = {score: score_against_truth(pool, score) for score in evaluation.compared if pool.ranks_by(score)}
        show(details, Path(pool.group or "pools", pool.name), charts)
    _add(body, "h2", "The columns")
    _add(body, "p", "± is half the width of the 95% bootstrap interval over targets.")
    for metric in METRICS.values():
        _add(body, "div", f"{metric.title}: {metric.description}")
    text = "<!DOCTYPE html>\n" + tostring(page, encoding="unicode", method="html") + "\n"
    return writers | {Path(PAGE): partial(write_text, text=text)}


def _write_chart(chart: Chart, path: Path) -> None:
    from qa_gui.evaluation.svg import svg_text  # matplotlib is slow to import

    write_text(path, svg_text(chart))


def _set_charts(pools: Sequence[BenchmarkPool], compared: Sequence[str]) -> Iterator[tuple[str, Chart]]:
    scores = [score for score in compared if any(pool.ranks_by(score) for pool in pools)]
    yield "ranges", target_ranges(pools, scores)
    pairs = [(scores[0], rival) for rival in scores[1:]]
    if "integrated_rbf" in scores and len(pools) > 1:
        pairs.append(("integrated_rbf", BEST_OF_SEVEN))
    for score, rival in pairs:
        yield f"{score}-against-{rival}", head_to_head(pools, score, rival)


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    """Add a child, whose text stays text whatever it holds."""
    child = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    child.text = printable(text)
    return child


def _add_table(parent: Element, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = _add(parent, "table")
    for tag, cells in [("th", header), *(("td", row) for row in rows)]:
        line = _add(table, "tr")
        for cell in cells:
            _add(line, tag, cell)


def _rounded(mean: Mean) -> list[Cell]:
    return np.round(astuple(mean), _DECIMALS).tolist()


def _accuracy_rows(evaluation: Evaluation) -> Iterator[list[Cell]]:
    for name, table in evaluation.tables.items():
        for score in table.scores:
            yield from ([name, score, key, *_rounded(mean)] for key in METRICS if (mean := table.mean(score, key)))


def _difference_rows(evaluation: Evaluation) -> Iterator[list[Cell]]:
    for name, table in evaluation.tables.items():
        for score in (score for score in evaluation.compared if score in table.scores):
            for rival in (rival for rival in table.scores if rival not in (score, TRUTH)):
                means = {metric: table.difference(score, rival, metric) for metric in METRICS}
                yield from ([name, score, rival, metric, *_rounded(mean)] for metric, mean in means.items() if mean)


def _target_rows(evaluation: Evaluation) -> Iterator[list[Cell]]:
    for name, pools in evaluation.sets.items():
        table = evaluation.tables[name]
        for index, pool in enumerate(pools if name != ALL_SETS else ()):
            for score in (score for score in table.scores if score in (TRUTH, *pool.scores)):
                pick = pool.models[pool.pick(score)] if pool.ranks_by(score) else None
                figures = [round(table.values[score][metric][index], _DECIMALS) for metric in METRICS]
                yield [name, pool.name, score, pick, *figures]


def _pick_rows(evaluation: Evaluation) -> Iterator[list[Cell]]:
    for pool, picks in zip(evaluation.pools, evaluation.picks, strict=True):
        for a, b in zip(*np.triu_indices(len(picks.titles), 1), strict=True):
            pair = picks.scores[a], picks.names[a], picks.scores[b], picks.names[b]
            yield [pool.group or "pools", pool.name, *pair, round(picks.gdt_ts[a, b], _DECIMALS)]


def _refinement_rows(evaluation: Evaluation) -> Iterator[list[Cell]]:
    for pool, outcome in evaluation.refinements.items():
        yield [
            pool.group or "pools",
            pool.name,
            *(round(v, _DECIMALS) if isinstance(v, float) else v for v in astuple(outcome)),
        ]


REFINEMENTS = "refinements.csv"
TABLES = {
    "accuracy.csv": (("set", "score", "metric", *_MEAN_HEADER), _accuracy_rows),
    "differences.csv": (("set", "score", "rival", "metric", *_MEAN_HEADER), _difference_rows),
    "targets.csv": (("set", "pool", "score", "pick", *METRICS), _target_rows),
    "picks.csv": (("set", "pool", "score", "model", "other_score", "other_model", "gdt_ts"), _pick_rows),
}
