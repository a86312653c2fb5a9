"""How well each score did, where a native is given: the papers' tables and charts."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from qa_gui.evaluation import (
    BEST_OF_SEVEN,
    PAPER_METRICS,
    TRUTH,
    BenchmarkPool,
    Chart,
    accuracy_table,
    head_to_head,
    orient_scores,
    pairwise_picks,
    score_against_truth,
    score_titles,
    target_ranges,
    to_benchmark_pool,
)
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.ui.pane import STILL_SCORING, Pane
from qa_gui.ui.panes.chart_view import ChartView
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import STRETCH, Choice, ElidedLabel, Listing, row
from qa_gui.ui.workbench import Workbench

_VIEWS = (
    ("table", "Accuracy of each score"),
    ("truth", "Score against the truth"),
    ("head_to_head", "Head to head"),
    ("ranges", "Range and picks"),
    ("picks", "Likeness of the picks"),
)
_LEADING_SCORES = ("quality", "quality_single", "consensus", "integrated_rbf", "hmm_z", "dfire", "goap", "rw")


@dataclass(frozen=True)
class _TableContent:
    caption: str
    header: list[str]
    rows: list[list[str]]
    models: list[int | None]
    """The one that a click on each row selects."""


class EvaluationPane(Pane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._pools: list[BenchmarkPool] = []
        """The shown pool's first."""
        self._row_models: list[int | None] = []
        self.view = Choice("What to show", lambda _: self._update_view(), _VIEWS)
        self.score, self.rival = (
            Choice(tip, lambda _: self._update_view()) for tip in ("The score", "The score to compare with")
        )
        self.table, self.chart = Listing({}, self._choose_row), ChartView(workbench)
        self.caption, self._save = ElidedLabel("muted"), self.chart.save_button()
        self._views = QStackedWidget()
        self._views.addWidget(self.table)
        self._views.addWidget(self.chart)
        self.arrange(
            row(self.view, self.score, self.rival, STRETCH, self._save), self.caption, self._views, self.chart.legend
        )

    def notice(self, assessment: Assessment) -> str | None:
        if not assessment.finished:
            return STILL_SCORING
        return None if _has_truth(assessment) else "This needs a native: see Pool > Compare with a Native."

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.SCORES:
            groups = self.workbench.pool.groups if assessment in self.workbench.pool.groups else ()
            assessments = chain([assessment], (each for each in groups if each is not assessment and _has_truth(each)))
            self._pools, self._row_models = [], []
            self.compute(lambda _: orient_scores([to_benchmark_pool(each) for each in assessments]), self._list_scores)
        elif changes & Change.THEME:
            self._update_view()
        else:
            self.chart.dots.show_selected()

    def _list_scores(self, pools: list[BenchmarkPool]) -> None:
        self._pools = pools
        titles = [(name, title) for name, title in score_titles(pools[:1]).items() if pools[0].ranks_by(name)]
        self.score.offer(titles)
        rivals = [*titles, (BEST_OF_SEVEN, "The best of the seven")]
        self.rival.offer(rivals, self.rival.currentData() or "dfire")
        self._update_view()

    def _update_view(self) -> None:
        view, assessment = self.view.currentData(), self.selection.assessment
        self.score.setVisible(view in ("truth", "head_to_head") or (view == "ranges" and len(self._pools) > 1))
        self.rival.setVisible(view == "head_to_head" or (view == "ranges" and len(self._pools) > 1))
        if self._pools and assessment is not None:
            scores = self.score.currentData(), self.rival.currentData()
            self.compute(partial(_evaluate, view, assessment, self._pools, *scores), self._show)

    def _show(self, result: _TableContent | Chart) -> None:
        self.caption.setText(result.caption)
        self._views.setCurrentWidget(self.chart if isinstance(result, Chart) else self.table)
        for widget in (self.chart.legend, self._save):
            widget.setVisible(isinstance(result, Chart))
        if isinstance(result, Chart):
            self.chart.draw(result)
            return
        self._row_models = result.models
        tips = {metric.title: metric.description for metric in PAPER_METRICS.values()}
        self.table.set_columns({title: tips.get(title, "") for title in result.header})
        self.table.fill(result.rows)

    def _choose_row(self, place: int) -> None:
        if self._row_models and (model := self._row_models[place]) is not None:
            self.selection.choose_models([model])


def _has_truth(assessment: Assessment) -> bool:
    return "gdt_ts" in assessment.values and bool(np.isfinite(assessment.values["gdt_ts"]).any())


def _evaluate(
    view: str, assessment: Assessment, pools: list[BenchmarkPool], score: str | None, rival: str, progress: Progress
) -> _TableContent | Chart:
    pool = pools[0]
    leading = [name for name in _LEADING_SCORES if pool.ranks_by(name)] or list(pool.scores)[: len(_LEADING_SCORES)]
    if view == "table" or score is None:
        table = accuracy_table(pools)
        picks = {name: pool.pick(name) for name in pool.scores if pool.ranks_by(name)}
        picks[TRUTH] = int(np.nanargmax(pool.gdt_ts))
        caption = "Each score judged by the true GDT_TS, best first. Click a row to select its pick."
        return _TableContent(caption, table.header(), table.text_rows(), [picks.get(name) for name in table.scores])
    if view == "picks":
        found = pairwise_picks(assessment, pool, leading)
        rows = [
            [f"{number}  {title}", *(f"{value:.2f}" for value in values), name]
            for number, (title, values, name) in enumerate(zip(found.titles, found.gdt_ts, found.names, strict=True), 1)
        ]
        header = ["Pick of", *map(str, range(1, len(rows) + 1)), "Model"]
        return _TableContent("GDT_TS between the models that the scores rank first.", header, rows, list(found.models))
    if view == "truth":
        return score_against_truth(pool, score)
    if view == "head_to_head":
        return head_to_head(pools, score, rival)
    return target_ranges(pools, leading if len(pools) == 1 else [score, rival])
