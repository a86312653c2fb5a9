"""The papers' figures of accuracy, as plain data that the window and the SVG writer both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.evaluation.accuracy import mean_over_targets
from qa_gui.evaluation.benchmark_pool import BenchmarkPool, score_titles
from qa_gui.evaluation.metrics import mean_ranks, ranking_metrics
from qa_gui.scores.papers import SAMPLED_SCORES

BEST_OF_SEVEN = "best_of_seven"
"""As a rival: in each pool, whichever of the integrated RBF's seven inputs picked the best model."""
_LEVEL = 1e-9


@dataclass(frozen=True, eq=False)
class Series:
    """n points."""

    label: str
    kind: Literal["dots", "line", "marks"]
    """Marks are larger than dots, and single out a few points."""
    x: Floats
    y: Floats
    names: tuple[str, ...] = ()
    """What each point stands for."""
    models: Ints | None = None
    """(n,): each point's model, if the points are the models of one pool."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    caption: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    diagonal: bool = False
    """The axes share one scale, and the line x = y is drawn."""
    ticks: tuple[str, ...] = ()
    """If there are any, x counts from 0 through these names."""


def head_to_head(pools: Sequence[BenchmarkPool], score: str, rival: str) -> Chart:
    """The GDT_TS of two scores' picks, a dot a target (sampling paper, figures 5 and 6).

    One pool would give one dot, so two of its scores are compared model by model instead.
    """
    titles = score_titles(pools) | {BEST_OF_SEVEN: "the best of the seven"}
    title, other = titles.get(score, score), titles.get(rival, rival)
    if len(pools) == 1 and pools[0].ranks_by(score) and pools[0].ranks_by(rival):
        return _model_by_model(pools[0], score, rival)
    y, x = (np.array([_top1(pool, name) for pool in pools]) for name in (score, rival))
    both, gains = np.flatnonzero(np.isfinite(x + y)), y - x
    wins, losses = int((gains > _LEVEL).sum()), int((gains < -_LEVEL).sum())
    caption = f"Targets on which {title} picks better: {wins}; worse: {losses}; level: {len(both) - wins - losses}."
    if gain := mean_over_targets(gains, [pool.group for pool in pools]):
        caption += f" Mean gain in GDT_TS: {gain.text()}."
    dots = Series("Targets", "dots", x[both], y[both], tuple(pools[index].label for index in both.tolist()))
    axes = f"GDT_TS of the pick of {other}", f"GDT_TS of the pick of {title}"
    return Chart(f"{title} against {other}", caption, *axes, (dots,), diagonal=True)


def target_ranges(pools: Sequence[BenchmarkPool], scores: Sequence[str]) -> Chart:
    """Each target's best, mean and worst GDT_TS, with each score's pick (HMM paper, figures 2 to 6).

    For one pool, the scores lie side by side across its range.
    """
    titles = score_titles(pools)
    scores = [score for score in scores if any(pool.ranks_by(score) for pool in pools)]
    if len(pools) == 1 and scores:
        [pool] = pools
        x_title, ticks = "Score", [titles[score] for score in scores]
        lines = _range_lines([pool, pool], np.array([-0.5, len(scores) - 0.5]))
        picks = np.array([pool.pick(score) for score in scores])
        names = tuple(pool.models[index] for index in picks)
        marks = [Series("Pick", "marks", np.arange(len(scores), dtype=float), pool.gdt_ts[picks], names, picks)]
    else:
        pools = sorted(pools, key=lambda pool: np.nanmax(pool.gdt_ts))
        x_title, ticks = "Target", [pool.label for pool in pools]
        places = np.arange(len(pools), dtype=float)
        lines, marks = _range_lines(pools, places), []
        for score in scores:
            top1 = np.array([_top1(pool, score) for pool in pools])
            has = np.flatnonzero(np.isfinite(top1))
            marks.append(Series(titles[score], "marks", places[has], top1[has], tuple(ticks[index] for index in has)))
    caption = "A pick on the Best line is the pool's best model. One on the Mean line is no better than chance."
    return Chart("Range and picks", caption, x_title, "GDT_TS", (*lines, *marks), ticks=tuple(ticks))


def score_against_truth(pool: BenchmarkPool, score: str) -> Chart:
    """A dot a model, with the score's pick marked."""
    scored, title = pool.scores[score], pool.title(score)
    series = [_model_series(pool, "Models", "dots", scored.values, pool.gdt_ts)]
    caption = "No model has both values."
    if pool.ranks_by(score):
        metrics = ranking_metrics(scored.merit, pool.gdt_ts)
        shown = [name for name in ("pearson", "spearman", "loss") if name in metrics]
        caption = ", ".join(f"{name.capitalize()} {metrics[name]:.3f}" for name in shown) + "."
        series.append(_model_series(pool, "Pick", "marks", scored.values, pool.gdt_ts, pool.pick(score)))
    x_title = f"{title} (lower is better)" if scored.sign < 0 and not title.endswith("better)") else title
    return Chart(f"{title} in {pool.label}", caption, x_title, "True GDT_TS", series, diagonal=bool(scored.errors))


def _model_by_model(pool: BenchmarkPool, score: str, rival: str) -> Chart:
    merits = [pool.scores[name].merit for name in (score, rival)]
    y, x = (np.where(np.isnan(merit), np.nan, mean_ranks(-merit)) for merit in merits)
    series = [_model_series(pool, "Models", "dots", x, y)]
    series.append(_model_series(pool, "Truly best", "marks", x, y, int(np.nanargmax(pool.gdt_ts))))
    title, other = pool.title(score), pool.title(rival)
    caption = f"GDT_TS of the pick: {_top1(pool, score):.3f} for {title}, {_top1(pool, rival):.3f} for {other}."
    return Chart(f"{title} against {other}", caption, f"Rank by {other}", f"Rank by {title}", series, diagonal=True)


def _model_series(
    pool: BenchmarkPool, label: str, kind: Literal["dots", "marks"], x: Floats, y: Floats, only: int | None = None
) -> Series:
    models = np.flatnonzero(np.isfinite(x + y))
    models = models if only is None else models[models == only]
    return Series(label, kind, x[models], y[models], tuple(pool.models[index] for index in models), models)


def _range_lines(pools: Sequence[BenchmarkPool], places: Floats) -> list[Series]:
    statistics = ("Best", np.nanmax), ("Mean", np.nanmean), ("Worst", np.nanmin)
    return [Series(label, "line", places, np.array([of(pool.gdt_ts) for pool in pools])) for label, of in statistics]


def _top1(pool: BenchmarkPool, score: str) -> float:
    names = [name for name in (SAMPLED_SCORES if score == BEST_OF_SEVEN else [score]) if pool.ranks_by(name)]
    return max((ranking_metrics(pool.scores[name].merit, pool.gdt_ts)["top1"] for name in names), default=np.nan)
