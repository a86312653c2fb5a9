"""Updating the estimate that sets the ranks by the likelihood of the user's experiments.

A model's chance of being the best is taken to grow as exp(z / scale), where z is the log-odds of its estimate. Bayes'
rule multiplies that chance by the likelihood, which is to add scale × log likelihood to z. So evidence that all the
models fit alike changes nothing, and the one that fits best rises to about where the leaders stood.
"""

from functools import cache
from itertools import permutations

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.declarations import EXPERIMENTAL, Column
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject

EXPERIMENTS = {
    "restraints": (
        "Your restraints",
        "It meets your restraints better than its rivals do.",
        "It violates restraints that other models meet.",
    ),
    "saxs": (
        "Your SAXS curve",
        "It fits your scattering curve better than its rivals do.",
        "Other models fit your scattering curve better.",
    ),
    "map": ("Your map", "It fits your map better than its rivals do.", "Other models fit your map better."),
}
"""For each step that gives a `NAME_likelihood`: its label, and what it means when it raises and lowers the estimate."""

_MOVED_WITH = {
    "interface": ("interface_low", "interface_high", "p_correct"),
    "region": ("region_correct",),
    "quality": ("quality_low", "quality_high"),
}
_SCALES = np.geomspace(0.1, 0.6, 12)
_FREE_FALL = 0.5
"""In log-odds."""
_MARGIN = 0.02
"""Keeps the log-odds of 0 and 1 finite."""


def _log_odds(values: Floats) -> Floats:
    return np.log((values + _MARGIN) / (1 - values + _MARGIN))


def shifted(values: Floats, shifts: Floats) -> Floats:
    """Values from 0 to 1, moved by these log-odds. Those at an end stay there."""
    odds = np.exp(shifts.clip(-30, 30)) * values
    return odds / (odds + 1 - values)


def _normalised(log_chances: Floats) -> Floats:
    return log_chances - np.logaddexp.reduce(log_chances, axis=-1, keepdims=True)


def posterior(estimates: Floats, p_best: Floats, log_likelihood: Floats) -> tuple[Floats, Floats]:
    """(M,) each: what to add to the log-odds of the estimates, and the new chances of being the best."""
    _, copy_of, copies = np.unique(estimates, return_inverse=True, return_counts=True)
    candidates = _normalised(_log_odds(estimates) / _SCALES[:, None] - np.log(copies[copy_of]))
    # The scale that agrees best with the pool's own chances. Where they do not tell, it is a middling one.
    best = np.argmax(candidates @ p_best - 1e-3 * np.log(_SCALES / np.median(_SCALES)) ** 2)
    shifts = _SCALES[best] * (log_likelihood - np.logaddexp.reduce(candidates[best] + log_likelihood))
    # A model that is surely not the best may still be nearly as good, so a long fall is cut short.
    shifts = np.where(shifts < 0, -_FREE_FALL * np.log1p(np.abs(shifts) / _FREE_FALL), shifts)
    # Evidence can revive a model that the estimates had all but ruled out.
    prior = np.maximum(p_best, np.exp(candidates[best]) / 2)
    return shifts, np.exp(_normalised(np.log(prior) + log_likelihood))


def _allowed(log_likelihood: Floats, subject: PoolSubject) -> Floats:
    """No fit redeems an impossible model. One that we refined towards the evidence fits no better than its parent."""
    own = dict(zip((entry.name for entry in subject.entries), log_likelihood.tolist(), strict=True))
    limits = np.array([own.get(entry.parent, np.inf) for entry in subject.entries])
    return np.where(subject.values.get("is_sunk", False), log_likelihood.min(), np.minimum(log_likelihood, limits))


def _update(subject: PoolSubject) -> Output:
    values = subject.values
    names = [name for name in _MOVED_WITH if name in values]
    if subject.shared.get("region_interface"):
        names = ["region"]
    elif subject.shared.get("region_positions") is not None:
        names = [name for name in names if name == "quality"]
    if not names:
        return Output()
    name, estimates = names[0], values[names[0]]
    p_best = values.get("p_best", np.full(len(estimates), np.nan))
    kinds = {kind: _allowed(values[key], subject) for kind in EXPERIMENTS if (key := f"{kind}_likelihood") in values}

    @cache
    def knowing(known: frozenset[str]) -> tuple[Floats, Floats]:
        total = sum((kinds[kind] for kind in sorted(known)), np.zeros(len(estimates)))
        return posterior(estimates, np.nan_to_num(p_best), total)

    shifts, chances = knowing(frozenset(kinds))
    updated = {f"prior_{name}": estimates} | {
        each: shifted(values[each], shifts) for each in (name, *_MOVED_WITH[name])
    }
    # Each experiment's part is its Shapley value: what it adds, averaged over the orders in which they could come.
    orders = list(permutations(kinds))
    for order in orders:
        for place, kind in enumerate(order):
            before, after = (shifted(estimates, knowing(frozenset(order[:end]))[0]) for end in (place, place + 1))
            updated[f"{kind}_effect"] = updated.get(f"{kind}_effect", 0) + (after - before) / len(orders)
    updated["evidence_effect"] = updated[name] - estimates
    return Output(updated | ({"p_best": chances} if "p_best" in values else {}))


LIKELIHOOD = Step(
    "likelihood",
    "pool",
    _update,
    gives=(
        Column(
            "evidence_effect",
            "Effect of evidence",
            "What your experiments added to the estimate that sets the ranks, or took from it.",
            None,
            EXPERIMENTAL,
        ),
    ),
    uses=("quality", "interface", "region", "region_residues", "partner_factor", *EXPERIMENTS),
    version=2,
    only_if=Condition(
        lambda pool, options: any(options[name] for name in ("binding", *EXPERIMENTS)), "--restraints, --saxs or --map"
    ),
    always=True,
)
