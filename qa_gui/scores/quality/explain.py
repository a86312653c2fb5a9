"""Why a model or a residue got its `quality`: the part that each kind of evidence played."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.quality.evidence import KINDS, hide_evidence, model_evidence
from qa_gui.scores.quality.order import ordered_mean
from qa_gui.scores.quality.pooled import Panel, as_candidate
from qa_gui.scores.quality.single import estimate_single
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
    "impossible": ("Impossible geometry", "", "No real protein has so many clashes or mirrored residues."),
    "missing": ("Missing residues", "It lacks nothing that is expected to be ordered.", "It lacks part of the target."),
    "confidence": (
        "Predictor's confidence",
        "The predictor's own confidence is higher than the structure alone suggests.",
        "The predictor's own confidence is lower than the structure alone suggests.",
    ),
    "pool": (
        "Agreement with the pool",
        "Other models, the better ones above all, agree with it.",
        "It differs from the rest of the pool, and from models that look as good.",
    ),
}
"""For each kind: its label, and what it means when it raises and when it lowers the estimate."""
_AGAINST_CONSENSUS = (
    "It is less typical of the pool than most, but agrees with the others more than its own evidence would suggest.",
    "It is more typical of the pool than most, but the models differ among themselves more than accurate ones do.",
)
"""For when the pool raises a model whose consensus is low, and lowers one whose consensus is high."""
_NO_EFFECT = 0.005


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

    def explain(self, position: int | None = None, central: bool | None = None) -> Explanation:
        """For the residue at a position of the target, which the model has, or for the whole model.

        central: whether its consensus is in the pool's better half.
        """
        context = self.subject.context

        def pick(values: Floats) -> float:
            return float(ordered_mean(context, values[1]) if position is None else values[0, position])

        baseline, effects = pick(self.baseline), {key: pick(values) for key, values in self.effects.items()}
        if position is None and len(self.subject.model) < len(context.target):
            complete = baseline / float(ordered_mean(context, ~np.isnan(self.baseline[1])))
            baseline, effects["missing"] = complete, baseline - complete
        reasons = [
            Reason(key, EVIDENCE[key][0], effect, _sentence(key, effect, central))
            for key, effect in sorted(effects.items(), key=lambda item: -abs(item[1]))
        ]
        return Explanation(baseline, baseline + sum(effects.values()), tuple(reasons))


def _sentence(key: str, effect: float, central: bool | None) -> str:
    if abs(effect) < _NO_EFFECT:
        return "This makes no difference here."
    if key == "pool" and central == (effect < 0):
        return _AGAINST_CONSENSUS[effect < 0]
    return EVIDENCE[key][1 + (effect < 0)]


def break_down(panel: Panel, subject: Subject, plddt: Floats | None, from_error: bool = False) -> Breakdown:
    """The model's own evidence is shared out by Shapley values. Its confidence is added next, and the pool last."""
    model, target, evidence = subject.model, subject.context.target, model_evidence(subject)

    def knowing(subset: int) -> Floats:
        """Bit k of a subset says whether kind k is known."""
        partial = {name: values.copy() for name, values in evidence.items()}
        hide_evidence(partial, [kind for k, kind in enumerate(KINDS) if not subset >> k & 1])
        return target.spread(model, estimate_single(subject, evidence=partial).alone[:, :2]).T

    estimates = [knowing(subset) for subset in range(1 << len(KINDS))]
    effects = {kind: _shapley_value(estimates, k) for k, kind in enumerate(KINDS)}
    if not model.has_side_chains:
        effects["burial"] += effects.pop("packing")
    single = estimate_single(subject, plddt, from_error, evidence)
    candidate = as_candidate(target, model, single.alone, single.soundness)
    alone = candidate.alone[:, :2].T
    if plddt is not None:
        effects["confidence"] = alone - estimates[-1]
    pooled = panel.estimate(replace(candidate, soundness=1))[:2]
    if single.soundness < 1:
        effects["impossible"] = panel.estimate(candidate)[:2] - pooled
    if panel.references > 1:
        return Breakdown(subject, estimates[0], effects | {"pool": pooled - alone})
    return Breakdown(subject, estimates[0] + pooled - alone, effects)


def _shapley_value(estimates: list[Floats], kind: int) -> Floats:
    """What knowing one kind adds, averaged over the orders in which the kinds can become known."""
    others = [subset for subset in range(len(estimates)) if not subset >> kind & 1]
    gains = [
        (estimates[subset | 1 << kind] - estimates[subset]) / comb(len(KINDS) - 1, subset.bit_count())
        for subset in others
    ]
    return np.sum(gains, axis=0) / len(KINDS)
