"""The papers' figures of accuracy, as plain data that the window and the SVG writer both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.evaluation.accuracy import mean_over_targets
from qa_gui.evaluation.metrics import mean_ranks, ranking_figures
from qa_gui.evaluation.trial import Trial, score_titles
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
    series: tuple[Series, ...]
    diagonal: bool = False
    """The axes share one scale, and the line x = y is drawn."""
    ticks: tuple[str, ...] = ()
    """If there are any, x counts from 0 through these names."""


def head_to_head(trials: Sequence[Trial], score: str, rival: str) -> Chart:
    """The GDT_TS of two scores' picks, a dot a target (sampling paper, figures 5 and 6).

    One pool would give one dot, so two of its scores are compared model by model instead.
    """
    titles = score_titles(trials) | {BEST_OF_SEVEN: "the best of the seven"}
    title, other = titles.get(score, score), titles.get(rival, rival)
    if len(trials) == 1 and trials[0].ranks_by(score) and trials[0].ranks_by(rival):
        return _model_by_model(trials[0], score, rival)
    y, x = (np.array([_top1(trial, name) for trial in trials]) for name in (score, rival))
    both, gains = np.flatnonzero(np.isfinite(x + y)), y - x
    wins, losses = int((gains > _LEVEL).sum()), int((gains < -_LEVEL).sum())
    caption = f"Targets on which {title} picks better: {wins}; worse: {losses}; level: {len(both) - wins - losses}."
    if gain := mean_over_targets(gains, [trial.group for trial in trials]):
        caption += f" Mean gain in GDT_TS: {gain.text()}."
    dots = Series("Targets", "dots", x[both], y[both], tuple(trials[index].label for index in both.tolist()))
    axes = f"GDT_TS of the pick of {other}", f"GDT_TS of the pick of {title}"
    return Chart(f"{title} against {other}", caption, *axes, (dots,), diagonal=True)


def target_ranges(trials: Sequence[Trial], scores: Sequence[str]) -> Chart:
    """Each target's best, mean and worst GDT_TS, with each score's pick (HMM paper, figures 2 to 6).

    For one pool, the scores lie side by side across its range.
    """
    titles = score_titles(trials)
    scores = [score for score in scores if any(trial.ranks_by(score) for trial in trials)]
    if len(trials) == 1 and scores:
        [trial], places = trials, np.arange(len(scores), dtype=float)
        picks = np.array([trial.pick(score) for score in scores])
        names = tuple(trial.models[index] for index in picks)
        marks = [Series("Pick", "marks", places, trial.gdt_ts[picks], names, picks)]
        ends = np.array([-0.5, len(scores) - 0.5])
        lines, ticks, x_title = _ranges([trial, trial], ends), [titles[score] for score in scores], "Score"
    else:
        trials, places = sorted(trials, key=lambda trial: np.nanmax(trial.gdt_ts)), np.arange(len(trials), dtype=float)
        ticks, x_title, lines, marks = [trial.label for trial in trials], "Target", _ranges(trials, places), []
        for score in scores:
            top1 = np.array([_top1(trial, score) for trial in trials])
            has = np.flatnonzero(np.isfinite(top1))
            marks.append(Series(titles[score], "marks", places[has], top1[has], tuple(ticks[index] for index in has)))
    caption = "A pick on the Best line is the pool's best model. One on the Mean line is no better than chance."
    return Chart("Range and picks", caption, x_title, "GDT_TS", (*lines, *marks), ticks=tuple(ticks))


def score_against_truth(trial: Trial, score: str) -> Chart:
    """A dot a model, with the score's pick marked."""
    entrant, title = trial.scores[score], trial.title(score)
    series, caption = _models(trial, "Models", "dots", entrant.values, trial.gdt_ts), "No model has both values."
    if trial.ranks_by(score):
        figures = ranking_figures(entrant.merit, trial.gdt_ts)
        shown = [name for name in ("pearson", "spearman", "loss") if name in figures]
        caption = ", ".join(f"{name.capitalize()} {figures[name]:.3f}" for name in shown) + "."
        series += _models(trial, "Pick", "marks", entrant.values, trial.gdt_ts, trial.pick(score))
    x_title = title + " (lower is better)" * (entrant.sign < 0 and not title.endswith("better)"))
    return Chart(f"{title} in {trial.label}", caption, x_title, "True GDT_TS", series, diagonal=bool(entrant.errors))


def _model_by_model(trial: Trial, score: str, rival: str) -> Chart:
    merits = [trial.scores[name].merit for name in (score, rival)]
    y, x = (np.where(np.isnan(merit), np.nan, mean_ranks(-merit)) for merit in merits)
    series = _models(trial, "Models", "dots", x, y)
    series += _models(trial, "Truly best", "marks", x, y, int(np.nanargmax(trial.gdt_ts)))
    title, other = trial.title(score), trial.title(rival)
    caption = f"GDT_TS of the pick: {_top1(trial, score):.3f} for {title}, {_top1(trial, rival):.3f} for {other}."
    return Chart(f"{title} against {other}", caption, f"Rank by {other}", f"Rank by {title}", series, diagonal=True)


def _models(
    trial: Trial, label: str, kind: Literal["dots", "marks"], x: Floats, y: Floats, only: int | None = None
) -> tuple[Series, ...]:
    models = np.flatnonzero(np.isfinite(x + y))
    models = models if only is None else models[models == only]
    return (Series(label, kind, x[models], y[models], tuple(trial.models[index] for index in models), models),)


def _ranges(trials: Sequence[Trial], places: Floats) -> list[Series]:
    best, mean, worst = np.transpose([(np.nanmax(t.gdt_ts), np.nanmean(t.gdt_ts), np.nanmin(t.gdt_ts)) for t in trials])
    return [Series(label, "line", places, y) for label, y in (("Best", best), ("Mean", mean), ("Worst", worst))]


def _top1(trial: Trial, score: str) -> float:
    names = [name for name in (SAMPLED_SCORES if score == BEST_OF_SEVEN else [score]) if trial.ranks_by(name)]
    return max((ranking_figures(trial.scores[name].merit, trial.gdt_ts)["top1"] for name in names), default=np.nan)
