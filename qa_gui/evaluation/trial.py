"""One pool's scores beside the truth: what every table and chart of accuracy is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.evaluation.metrics import calibration, local_figures, pearson, ranking_figures
from qa_gui.pipeline import COMPLEX, ENERGIES, PAPERS, PREDICTOR, QUALITY, USER, Assessment, Column
from qa_gui.scores.papers import SAMPLED_SCORES, z_scores

PEER = "peer:"
"""Starts the name of another program's score."""
MEAN_Z = "mean_z"
"""The plain mean of the seven z-scores: what the integrated RBF has to improve on."""

_OUR_GROUPS = (QUALITY, PREDICTOR, COMPLEX, PAPERS, ENERGIES)
_NOT_SCORES = ("quality_low", "quality_high", "p_best")
_CALIBRATED = ("quality", "quality_single")
_SIGNS = {"higher": 1, "lower": -1, None: 0}


@dataclass(frozen=True, eq=False)
class Entrant:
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
class Trial:
    """A pool of M models. Indices are those of the assessment."""

    name: str
    group: str
    """The set of pools that it belongs to, if any."""
    models: tuple[str, ...]
    gdt_ts: Floats
    """(M,), NaN for a model whose truth is not known."""
    scores: Mapping[str, Entrant]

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
        return int(np.nanargmax(self.scores[score].merit + 0 * self.gdt_ts))

    def figures(self, score: str) -> dict[str, float]:
        """By the names in `metrics.METRICS`."""
        entrant = self.scores[score]
        figures = {name: value * (entrant.sign or 1) for name, value in entrant.local.items()} | dict(entrant.errors)
        if self.ranks_by(score):
            figures |= ranking_figures(entrant.merit, self.gdt_ts)
        if entrant.ours and (original := self.scores.get(PEER + score)) and np.isfinite(original.values).any():
            figures["to_original"] = pearson(entrant.values, original.values)
        return figures


def trial_of(assessment: Assessment, name: str = "", group: str = "") -> Trial:
    """Pass the trials through `oriented` before judging the user's own columns."""
    truth = assessment.values.get("gdt_ts")
    if truth is None or not np.isfinite(truth).any():
        raise InputError("No model has a true GDT_TS. Name an experimental structure with --native.")
    columns = [column for column in assessment.columns if _is_score(column)]
    scores = {column.name: _entrant(assessment, column) for column in columns}
    scores = {name: entrant for name, entrant in scores.items() if entrant.local or np.isfinite(entrant.values).any()}
    if all(name in assessment.values for name in SAMPLED_SCORES):
        seven = [assessment.values[name] * _SIGNS[assessment.column(name).better] for name in SAMPLED_SCORES]
        scores[MEAN_Z] = Entrant("Mean of seven", z_scores(np.column_stack(seven)).mean(axis=1), 1)
    models = tuple(entry.name for entry in assessment.entries)
    return Trial(name or assessment.label or assessment.paths[0].name, group, models, truth, scores)


def oriented(trials: Sequence[Trial]) -> list[Trial]:
    """Give each score whose direction is unknown the one that serves it better over all the trials."""
    evidence: dict[str, float] = {}
    for trial in trials:
        for name in (name for name, entrant in trial.scores.items() if not entrant.sign):
            figures = trial.figures(name)
            evidence[name] = evidence.get(name, 0) + figures.get("spearman", figures.get("local_pool", 0))

    def turned(name: str, entrant: Entrant) -> Entrant:
        if entrant.sign or evidence[name] >= 0:
            return replace(entrant, sign=entrant.sign or 1)
        return replace(entrant, sign=-1, title=f"{entrant.title} (lower is better)")

    return [replace(trial, scores={name: turned(name, e) for name, e in trial.scores.items()}) for trial in trials]


def score_titles(trials: Sequence[Trial]) -> dict[str, str]:
    """Every score that any of the trials has, ours first."""
    entrants = [item for trial in trials for item in trial.scores.items()]
    return {name: entrant.title for name, entrant in sorted(entrants, key=lambda item: not item[1].ours)}


def _is_score(column: Column) -> bool:
    judged = column.name == "rank_median" or column.group in (*_OUR_GROUPS, USER)
    return judged and column.digits is not None and column.name not in _NOT_SCORES


def _entrant(assessment: Assessment, column: Column) -> Entrant:
    values, local, name = assessment.values, assessment.local, column.name
    ours = column.group not in (USER, PREDICTOR)
    track = local.get("hmm" if name == "hmm_z" else name) if "lddt_ca" in local else None
    errors = {}
    if name in _CALIBRATED:
        interval = [values[end] for end in (f"{name}_low", f"{name}_high") if end in values]
        residues = None if track is None else (track, local["lddt_ca"])
        # A region's estimate is of its lDDT-CA, so its distance from the whole model's GDT_TS is no error.
        truth = np.full(len(assessment), np.nan) if assessment.settings.residue_region else values["gdt_ts"]
        errors = calibration(values[name], truth, interval, residues)
    along = {} if track is None else local_figures(track, local["lddt_ca"])
    return Entrant(column.title, values[name], _SIGNS[column.better], ours, along, errors)
