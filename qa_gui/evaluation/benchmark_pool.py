"""One pool's scores beside the truth: what every table and chart of accuracy is made from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.evaluation.metrics import calibration, local_metrics, pearson, ranking_metrics
from qa_gui.pipeline import Assessment
from qa_gui.scores import COMPLEX, ENERGIES, PAPERS, PREDICTOR, QUALITY, USER, Column, is_residue_region
from qa_gui.scores.papers import SAMPLED_SCORES, z_scores

PEER = "peer:"
"""Starts the name of another program's score."""
MEAN_Z = "mean_z"
"""The plain mean of the seven z-scores: what the integrated RBF has to improve on."""

_OUR_GROUPS = (QUALITY, PREDICTOR, COMPLEX, PAPERS, ENERGIES)
_NOT_SCORES = ("quality_low", "quality_high", "p_best", "interface_low", "interface_high")
_CALIBRATED = ("quality", "quality_single")
_SIGNS = {"higher": 1, "lower": -1, None: 0}


@dataclass(frozen=True, eq=False)
class PoolScore:
    """One score in one pool of M models."""

    title: str
    values: Floats
    """(M,), NaN for none."""
    sign: int
    """1 where higher is better, -1 where lower is, and 0 until that is known."""
    ours: bool = True
    """A gap in our score counts as its worst value. Other scores are judged on the models that they have."""
    local: Mapping[str, float] = field(default_factory=dict)
    """Per-residue correlations, as if higher were better."""
    errors: Mapping[str, float] = field(default_factory=dict)
    """For an estimate of the truth itself: how well it is calibrated."""

    @property
    def merit(self) -> Floats:
        """(M,): higher is better, and NaN is not judged."""
        merit = self.values * (self.sign or 1)
        return np.nan_to_num(merit, nan=float(np.nanmin(merit))) if self.ours else merit


@dataclass(frozen=True, eq=False)
class BenchmarkPool:
    """A pool of M models. Indices are those of the assessment."""

    name: str
    group: str
    """The set of pools that it belongs to, if any."""
    models: tuple[str, ...]
    gdt_ts: Floats
    """(M,), NaN for a model whose truth is not known."""
    scores: Mapping[str, PoolScore]

    @property
    def label(self) -> str:
        return f"{self.group}/{self.name}" if self.group else self.name

    def title(self, score: str) -> str:
        return self.scores[score].title

    def ranks_by(self, score: str) -> bool:
        """Whether the score has a value for any model whose truth is known."""
        return score in self.scores and bool(np.isfinite(self.scores[score].values + self.gdt_ts).any())

    def pick(self, score: str) -> int:
        """The model that the score ranks first; of several that tie, the first by name."""
        return int(np.nanargmax(np.where(np.isnan(self.gdt_ts), np.nan, self.scores[score].merit)))

    def metrics(self, score: str) -> dict[str, float]:
        """By the names in `metrics.METRICS`."""
        scored = self.scores[score]
        metrics = {name: value * (scored.sign or 1) for name, value in scored.local.items()} | dict(scored.errors)
        if self.ranks_by(score):
            metrics |= ranking_metrics(scored.merit, self.gdt_ts)
        if scored.ours and (original := self.scores.get(PEER + score)) and np.isfinite(original.values).any():
            metrics["to_original"] = pearson(scored.values, original.values)
        return metrics


def to_benchmark_pool(assessment: Assessment, name: str = "", group: str = "") -> BenchmarkPool:
    """An assessment's scores beside its true GDT_TS. The user's own columns have no direction until `orient_scores`."""
    truth = assessment.values.get("gdt_ts")
    if truth is None or not np.isfinite(truth).any():
        raise InputError("No model has a true GDT_TS. Name an experimental structure with --native.")
    columns = [column for column in assessment.columns if _is_score(column)]
    scores = {column.name: _pool_score(assessment, column) for column in columns}
    scores = {name: scored for name, scored in scores.items() if scored.local or np.isfinite(scored.values).any()}
    if all(name in assessment.values for name in SAMPLED_SCORES):
        seven = [assessment.values[name] * _SIGNS[assessment.column(name).better] for name in SAMPLED_SCORES]
        scores[MEAN_Z] = PoolScore("Mean of seven", z_scores(np.column_stack(seven)).mean(axis=1), 1)
    models = tuple(entry.name for entry in assessment.entries)
    return BenchmarkPool(name or assessment.pool.label or assessment.pool.paths[0].name, group, models, truth, scores)


def orient_scores(pools: Sequence[BenchmarkPool]) -> list[BenchmarkPool]:
    """Give each score whose direction is unknown the one that serves it better over all the pools."""
    correlations: dict[str, float] = defaultdict(float)
    for pool in pools:
        for name, scored in pool.scores.items():
            if not scored.sign:
                metrics = pool.metrics(name)
                correlations[name] += metrics.get("spearman", metrics.get("local_pool", 0))

    def orient(name: str, scored: PoolScore) -> PoolScore:
        if scored.sign or correlations[name] >= 0:
            return replace(scored, sign=scored.sign or 1)
        return replace(scored, sign=-1, title=f"{scored.title} (lower is better)")

    return [replace(pool, scores={name: orient(name, each) for name, each in pool.scores.items()}) for pool in pools]


def score_titles(pools: Sequence[BenchmarkPool]) -> dict[str, str]:
    """Every score that any of the pools has, ours first."""
    scores = [item for pool in pools for item in pool.scores.items()]
    return {name: scored.title for name, scored in sorted(scores, key=lambda item: not item[1].ours)}


def _is_score(column: Column) -> bool:
    judged = column.name == "rank_median" or column.group in (*_OUR_GROUPS, USER)
    return judged and column.digits is not None and column.name not in _NOT_SCORES


def _pool_score(assessment: Assessment, column: Column) -> PoolScore:
    values, local, name = assessment.values, assessment.local, column.name
    ours = column.group not in (USER, PREDICTOR)
    track = local.get("hmm" if name == "hmm_z" else name) if "lddt_ca" in local else None
    errors = {}
    if name in _CALIBRATED:
        interval = [values[end] for end in (f"{name}_low", f"{name}_high") if end in values]
        residues = None if track is None else (track, local["lddt_ca"])
        # A region's estimate is of its lDDT-CA, so its distance from the whole model's GDT_TS is no error.
        truth = np.full(len(assessment), np.nan) if is_residue_region(assessment.settings.region) else values["gdt_ts"]
        errors = calibration(values[name], truth, interval, residues)
    along = {} if track is None else local_metrics(track, local["lddt_ca"])
    return PoolScore(column.title, values[name], _SIGNS[column.better], ours, along, errors)
