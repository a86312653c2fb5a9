"""How well a score does in one pool. Both papers judge against GDT_TS; residues are judged against lDDT-CA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats

TOP = 5


@dataclass(frozen=True)
class Metric:
    title: str
    description: str


# fmt: off
PAPER_METRICS = {
    "top1": Metric("Top 1", "GDT_TS of the model that the score ranks first."),
    "best5": Metric("Best of 5", "The highest GDT_TS among its first five."),
    "mean5": Metric("Mean of 5", "The mean GDT_TS of its first five."),
    "loss": Metric("Loss", "GDT_TS of the pool's best model, less Top 1."),
    "pearson": Metric("Pearson", "Correlation with GDT_TS."),
    "spearman": Metric("Spearman", "Rank correlation with GDT_TS."),
}
FURTHER_METRICS = {
    "top_half": Metric("Top half", "Pearson over the pool's better half."),
    "local_model": Metric("Local, model", "Pearson with lDDT-CA along one model, averaged over the models."),
    "local_pool": Metric("Local, pool", "Pearson with lDDT-CA over all the pool's residues."),
    "error": Metric("Error", "Mean absolute error in GDT_TS."),
    "local_error": Metric("Local error", "Mean absolute error in a residue's lDDT-CA."),
    "covered": Metric("Covered", "The share of models whose GDT_TS lies in their 80% interval."),
    "width": Metric("Width", "The mean width of that interval."),
    "to_original": Metric("To original", "Pearson with the peer of the same name."),
}
# fmt: on
METRICS = PAPER_METRICS | FURTHER_METRICS


def pearson(x: Floats, y: Floats) -> float:
    """Over the places where both have a value. 0 where either has no spread."""
    known = np.isfinite(x + y)
    x, y = x[known].astype(float), y[known].astype(float)
    return float(np.corrcoef(x, y)[0, 1]) if len(x) and np.ptp(x) and np.ptp(y) else 0.0


def mean_ranks(values: Floats) -> Floats:
    """From 1 for the lowest. Equal values share the mean of their ranks."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]


def ranking_metrics(merit: Floats, gdt_ts: Floats) -> dict[str, float]:
    """From (M,) arrays, over the models that have both. Higher merit is better.

    Where scores tie, a metric is its mean over all the orders of those models.
    """
    known = np.isfinite(merit + gdt_ts)
    merit, gdt_ts = merit[known], gdt_ts[known]
    top1, better = _expected_top(merit, gdt_ts, 1)[0], gdt_ts >= np.median(gdt_ts)
    mean5, best5 = _expected_top(merit, gdt_ts, TOP)
    metrics = {"top1": top1, "best5": best5, "mean5": mean5, "loss": float(gdt_ts.max()) - top1}
    if np.ptp(gdt_ts):
        metrics["pearson"] = pearson(merit, gdt_ts)
        metrics["spearman"] = pearson(mean_ranks(merit), mean_ranks(gdt_ts))
        metrics["top_half"] = pearson(merit[better], gdt_ts[better])
    return metrics


def _expected_top(merit: Floats, gdt_ts: Floats, count: int) -> tuple[float, float]:
    """The expected mean and the expected highest GDT_TS of the first `count` models."""
    count = min(count, len(merit))
    last = np.sort(merit)[-count]
    sure, tied = gdt_ts[merit > last], np.sort(gdt_ts[merit == last])
    drawn = np.arange(count - len(sure))
    # The chance that all the places left go to the k worst of the tied models, for k from 0.
    among_worst = (np.maximum(np.arange(len(tied) + 1)[:, None] - drawn, 0) / (len(tied) - drawn)).prod(axis=1)
    highest = np.diff(among_worst) @ np.maximum(tied, sure.max(initial=-np.inf))
    return float(sure.sum() + len(drawn) * tied.mean()) / count, float(highest)


def local_metrics(track: Floats, lddt: Floats) -> dict[str, float]:
    """From (models, positions) arrays, over the residues that have both."""
    judged = np.flatnonzero(np.isfinite(track + lddt).any(axis=1))
    if not len(judged):
        return {}
    along = [pearson(track[model], lddt[model]) for model in judged]
    return {"local_model": float(np.mean(along)), "local_pool": pearson(track, lddt)}


def calibration(
    estimate: Floats, gdt_ts: Floats, interval: Sequence[Floats], residues: tuple[Floats, Floats] | None
) -> dict[str, float]:
    """How near an (M,) estimate of GDT_TS is to the truth.

    interval: its (M,) low and high ends, if there are any. residues: the (M, N) estimated and true lDDT-CA.
    """
    gaps = {"error": np.abs(estimate - gdt_ts)}
    if residues:
        gaps["local_error"] = np.abs(residues[0] - residues[1])
    if len(interval) == 2:
        low, high = interval
        gaps["covered"] = np.where(np.isnan(gdt_ts), np.nan, (low <= gdt_ts) & (gdt_ts <= high))
        gaps["width"] = high - low
    return {name: float(np.nanmean(values)) for name, values in gaps.items() if np.isfinite(values).any()}
