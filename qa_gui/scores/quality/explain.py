"""Why a model or a residue got its `quality`: the part that each kind of evidence played."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.nn import run_network
from qa_gui.scores.quality.evidence import MODEL_FEATURES, ChainEvidence, chain_evidence
from qa_gui.scores.quality.order import ordered_mean
from qa_gui.scores.quality.pooled import Panel, as_candidate
from qa_gui.scores.quality.single import estimate_chain
from qa_gui.scores.subject import Subject

EVIDENCE = {
    "distances": (
        "Expected contacts",
        "Distances between residues match those that the sequence predicts.",
        "Contacts that the sequence predicts are missing, or others stand in their place.",
    ),
    "backbone": (
        "Backbone shape",
        "Secondary structure and local shape are those that the sequence predicts.",
        "Secondary structure or local shape is unlikely for this sequence.",
    ),
    "burial": (
        "Surroundings",
        "Residues suit their surroundings, and are buried or exposed as the sequence predicts.",
        "Residues sit in surroundings that do not suit them, or are buried or exposed against prediction.",
    ),
    "packing": (
        "Packing",
        "Atoms pack as they do in experimental structures.",
        "Atoms pack worse than in most models.",
    ),
    "geometry": (
        "Fine detail",
        "Its bond lengths, torsions, hydrogen bonds and clashes are like those of accurate models.",
        "Its bond lengths, torsions, hydrogen bonds or clashes are like those of less accurate models.",
    ),
    "missing": ("Missing residues", "It lacks nothing that is expected to be ordered.", "It lacks part of the target."),
    "confidence": (
        "Predictor's confidence",
        "The predictor's own confidence is higher than the structure alone suggests.",
        "The predictor's own confidence is lower than the structure alone suggests.",
    ),
    "pool": (
        "Agreement with the pool",
        "Other models, the better ones above all, agree with it.",
        "The rest of the pool gives it little support.",
    ),
}
"""For each kind: its label, and what it means when it raises and when it lowers the estimate."""


@dataclass(frozen=True)
class Reason:
    key: str
    label: str
    effect: float
    sentence: str


@dataclass(frozen=True)
class Explanation:
    baseline: float
    """The estimate for a model with the evidence that is typical for this sequence. The effects add up from here."""
    value: float
    reasons: tuple[Reason, ...]
    """The largest effect first."""


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Of one model. Arrays are (2, N): the expected lDDT-CA, and the share of GDT_TS thresholds."""

    subject: Subject
    baseline: Floats
    effects: dict[str, Floats]

    def explain(self, position: int | None = None) -> Explanation:
        """For the residue at a position of the target, which the model has, or for the whole model."""
        context = self.subject.context

        def pick(values: Floats) -> float:
            return float(ordered_mean(context, values[1]) if position is None else values[0, position])

        baseline, effects = pick(self.baseline), {key: pick(values) for key, values in self.effects.items()}
        if position is None and len(self.subject.model) < len(context.target):
            complete = baseline / float(ordered_mean(context, ~np.isnan(self.baseline[1])))
            baseline, effects["missing"] = complete, baseline - complete
        reasons = [
            Reason(key, EVIDENCE[key][0], effect, EVIDENCE[key][1 if effect >= 0 else 2])
            for key, effect in sorted(effects.items(), key=lambda item: -abs(item[1]))
        ]
        return Explanation(baseline, baseline + sum(effects.values()), tuple(reasons))


def break_down(panel: Panel, subject: Subject, plddt: Floats | None, from_error: bool = False) -> Breakdown:
    """The model's own evidence is shared out by Shapley values. Its confidence is added next, and the pool last."""
    model, context, chains = subject.model, subject.context, chain_evidence(subject)
    kinds = list(chains[0].columns)
    # Bit k of a subset says whether kind k is known.
    subsets = range(1 << len(kinds))
    with_typical = [(chain, _typical_features(chain)) for chain in chains]
    estimates = [np.concatenate([_knowing(*pair, subset) for pair in with_typical]).T for subset in subsets]
    effects = {
        kind: np.sum(
            [
                (estimates[subset | 1 << k] - estimates[subset])
                / (len(kinds) * comb(len(kinds) - 1, subset.bit_count()))
                for subset in subsets
                if not subset >> k & 1
            ],
            axis=0,
        )
        for k, kind in enumerate(kinds)
    }
    residues, placed = estimates[-1][:, model.position]
    candidate = as_candidate(context.target, model, residues, placed, plddt, from_error)
    alone = estimates[-1]
    if plddt is not None:
        alone = Panel(context, [candidate]).estimate(candidate)[:2]
        effects["confidence"] = alone - estimates[-1]
    rest = panel.estimate(candidate)[:2] - alone
    if panel.references > 1:
        return Breakdown(subject, estimates[0], effects | {"pool": rest})
    return Breakdown(subject, estimates[0] + rest, effects)


def _typical_features(chain: ChainEvidence) -> Floats:
    """(n, the model's features): their usual values for this sequence. What the model cannot show stays NaN."""
    typical = run_network("typical_evidence", features=chain.features)["typical"]
    return np.where(np.isnan(chain.features[:, :MODEL_FEATURES]), np.nan, typical)


def _knowing(chain: ChainEvidence, typical: Floats, subset: int) -> Floats:
    features = chain.features.copy()
    for k, columns in enumerate(chain.columns.values()):
        if not subset >> k & 1:
            features[:, columns] = typical[:, columns]
    return estimate_chain(replace(chain, features=features))
