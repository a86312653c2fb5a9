"""The papers' tables: each score's metrics, averaged over targets, with bootstrap intervals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation.benchmark_pool import BenchmarkPool, orient_scores, score_titles
from qa_gui.evaluation.metrics import FURTHER_METRICS, METRICS, PAPER_METRICS, ranking_metrics

TRUTH = "gdt_ts"
"""The first row: what a perfect score would reach."""
RESAMPLES = 2000
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Mean:
    """A metric averaged over targets. The interval is NaN where a set has only one."""

    value: float
    low: float
    high: float
    targets: int

    def text(self, *, interval: bool = True) -> str:
        """As in `0.612 ±0.04`, with half the interval's width."""
        margin = f" ±{(self.high - self.low) / 2:.3f}" if interval and np.isfinite(self.low) else ""
        return f"{round(self.value, 3) + 0:.3f}{margin}"


def mean_over_targets(values: Floats, groups: Sequence[str]) -> Mean | None:
    """values: (T,), NaN for none. groups: each target's set. Each set counts equally, and is resampled by itself."""
    known = np.isfinite(values)
    sets = [values[known & (np.array(groups) == group)] for group in dict.fromkeys(groups)]
    sets = [each for each in sets if len(each)]
    if not sets:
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
    values: Mapping[str, Mapping[str, Floats]]
    """By score and metric: (T,), NaN for none."""

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(self.titles)

    def mean(self, score: str, metric: str) -> Mean | None:
        return mean_over_targets(self.values[score][metric], self.groups)

    def difference(self, score: str, rival: str, metric: str) -> Mean | None:
        """The score less its rival, target by target. This interval, not those of the two, tells if they differ."""
        return mean_over_targets(self.values[score][metric] - self.values[rival][metric], self.groups)

    def header(self, metrics: Iterable[str] = PAPER_METRICS) -> list[str]:
        titles = [METRICS[metric].title for metric in metrics]
        return ["Score", "Targets", *titles] if len(self.groups) > 1 else ["Score", *titles]

    def text_rows(self, metrics: Iterable[str] = PAPER_METRICS, *, intervals: bool = True) -> list[list[str]]:
        """One for each of `scores`, under `header`."""
        rows = []
        for score, title in self.titles.items():
            means = [self.mean(score, metric) for metric in metrics]
            cells = [mean.text(interval=intervals) if mean else "" for mean in means]
            targets = max((mean.targets for mean in means if mean), default=0)
            rows.append([title, str(targets), *cells] if len(self.groups) > 1 else [title, *cells])
        return rows

    def further_rows(self) -> list[list[str]]:
        """A header and rows for those of FURTHER_METRICS and of the scores that have a value; or nothing."""
        metrics = [key for key in FURTHER_METRICS if any(self.mean(score, key) for score in self.scores[1:])]
        rows = [row for row in self.text_rows(metrics, intervals=False)[1:] if any(row[-len(metrics) :])]
        return [self.header(metrics), *rows] if metrics else []


def accuracy_table(pools: Sequence[BenchmarkPool]) -> AccuracyTable:
    pools = orient_scores(pools)
    titles = {TRUTH: "True GDT_TS"} | score_titles(pools)
    found = {TRUTH: [ranking_metrics(pool.gdt_ts, pool.gdt_ts) for pool in pools]}
    for score in list(titles)[1:]:
        found[score] = [pool.metrics(score) if score in pool.scores else {} for pool in pools]
    values = {
        score: {metric: np.array([each.get(metric, np.nan) for each in targets]) for metric in METRICS}
        for score, targets in found.items()
    }
    groups = tuple(pool.group for pool in pools)
    spearman = {score: mean_over_targets(values[score]["spearman"], groups) for score in titles}
    order = sorted(titles, key=lambda score: -mean.value if (mean := spearman[score]) else np.inf)
    return AccuracyTable({score: titles[score] for score in (TRUTH, *order)}, groups, values)
