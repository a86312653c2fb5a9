"""The papers' tables: each score's figures, averaged over targets, with bootstrap intervals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation.metrics import FURTHER_METRICS, METRICS, PAPER_METRICS, ranking_figures
from qa_gui.evaluation.trial import Trial, oriented, score_titles

TRUTH = "gdt_ts"
"""The first row: what a perfect score would reach."""
RESAMPLES = 2000
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Mean:
    """A figure averaged over targets. The interval is NaN where a set has only one."""

    value: float
    low: float
    high: float
    targets: int

    def text(self, *, interval: bool = True) -> str:
        """As in `0.612 ±0.04`, with half the interval's width."""
        margin = f" ±{(self.high - self.low) / 2:.3f}" if interval and np.isfinite(self.low) else ""
        return f"{round(self.value, 3) + 0:.3f}{margin}"


def mean_over_targets(values: Floats, groups: Sequence[str]) -> Mean | None:
    """Each set of pools counts equally, and is resampled by itself. NaN is a target without the figure."""
    known = np.isfinite(values)
    sets = [values[known & (np.array(groups) == group)] for group in dict.fromkeys(groups)]
    if not (sets := [each for each in sets if len(each)]):
        return None
    low = high = np.nan
    if min(map(len, sets)) > 1:
        rng = np.random.default_rng(0)
        means = np.mean([rng.choice(each, (RESAMPLES, len(each))).mean(axis=1) for each in sets], axis=0)
        low, high = np.quantile(means, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return Mean(float(np.mean([each.mean() for each in sets])), low, high, int(known.sum()))


@dataclass(frozen=True, eq=False)
class AccuracyTable:
    """S scores on T targets."""

    titles: Mapping[str, str]
    """Each score's, by name: the truth, then the highest Spearman first."""
    groups: tuple[str, ...]
    """(T,): each target's set."""
    figures: Mapping[str, Mapping[str, Floats]]
    """By score and metric: (T,), NaN for none."""

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(self.titles)

    def mean(self, score: str, metric: str) -> Mean | None:
        return mean_over_targets(self.figures[score][metric], self.groups)

    def difference(self, score: str, rival: str, metric: str) -> Mean | None:
        """The score less its rival, target by target. This interval, not those of the two, tells if they differ."""
        return mean_over_targets(self.figures[score][metric] - self.figures[rival][metric], self.groups)

    def header(self, metrics: Iterable[str] = PAPER_METRICS) -> list[str]:
        return ["Score", *["Targets"] * (len(self.groups) > 1), *(METRICS[metric].title for metric in metrics)]

    def text_rows(self, metrics: Iterable[str] = PAPER_METRICS, *, intervals: bool = True) -> list[list[str]]:
        """One for each of `scores`, under `header`."""
        rows = []
        for score, title in self.titles.items():
            means = [self.mean(score, metric) for metric in metrics]
            targets = [str(max((mean.targets for mean in means if mean), default=0))] * (len(self.groups) > 1)
            rows.append([title, *targets, *(mean.text(interval=intervals) if mean else "" for mean in means)])
        return rows

    def further_rows(self) -> list[list[str]]:
        """A header and rows for those of FURTHER_METRICS and of the scores that have a value; or nothing."""
        metrics = [key for key in FURTHER_METRICS if any(self.mean(score, key) for score in self.scores[1:])]
        rows = [row for row in self.text_rows(metrics, intervals=False)[1:] if any(row[-len(metrics) :])]
        return [self.header(metrics), *rows] if metrics else []


def accuracy_table(trials: Sequence[Trial]) -> AccuracyTable:
    trials = oriented(trials)
    titles = {TRUTH: "True GDT_TS"} | score_titles(trials)
    found = {TRUTH: [ranking_figures(trial.gdt_ts, trial.gdt_ts) for trial in trials]}
    for score in list(titles)[1:]:
        found[score] = [trial.figures(score) if score in trial.scores else {} for trial in trials]
    figures = {
        score: {metric: np.array([each.get(metric, np.nan) for each in targets]) for metric in METRICS}
        for score, targets in found.items()
    }
    groups = tuple(trial.group for trial in trials)
    spearman = {score: mean_over_targets(figures[score]["spearman"], groups) for score in titles}
    order = sorted(titles, key=lambda score: -mean.value if (mean := spearman[score]) else np.inf)
    return AccuracyTable({score: titles[score] for score in (TRUTH, *order)}, groups, figures)
