"""One figure for a partner's pose, which puts poses in order. It is fitted on no labels, and is no chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.structure import PartnerInterface

POSE_PARTS = {
    "fit": (0.4, "Fit", "How deep it lies and how many hydrogen bonds it makes, less its clashes."),
    "confidence": (0.4, "Confidence", "Its pLDDT, and the better of its ipTM and PAE. What is missing earns nothing."),
    "agreement": (0.2, "Agreement", "The share of the other models that have this pose."),
}
"""The weight, label and meaning of each. A part runs from 0 to 1."""
SUNK = 0.1
"""What an impossible partner leaves of the estimate that sets the ranks: enough to keep such models in order."""

_LARGEST_LOSS = 0.05
"""The share of that estimate that the worst pose loses to the best. It is well within the estimate's own error."""
_HALF_AREA, _HALF_BONDS = 400.0, 4.0
"""A strand's buried area in Å², and a count of hydrogen bonds, that earn half."""
_HALF_CLASHES = 0.25
"""Clashes for each contact that halve the fit."""
_HALF_PAE = 5.0
"""Å."""


class Binding(NamedTuple):
    """A partner's figures at one interface. Those of the predictor may be NaN."""

    interface: PartnerInterface
    lost_area: float
    burial: float
    iptm: float
    pae: float


def pose_fit(bindings: Sequence[Binding], *, is_strand: bool) -> float:
    """A strand may run far beyond its protein, so its buried area counts and not the share."""
    found = [each.interface.interactions for each in bindings]
    area, bonds = sum(each.lost_area for each in bindings), sum(len(f.hydrogen_bonds) + len(f.links) for f in found)
    depth = area / (area + _HALF_AREA) if is_strand else min(sum(each.burial for each in bindings), 1)
    clashing = sum(len(each.clashes) for each in found) / (sum(len(each.contacts) for each in found) + 1)
    return (2 * depth + bonds / (bonds + _HALF_BONDS)) / 3 / (1 + clashing / _HALF_CLASHES)


def pose_confidence(bindings: Sequence[Binding], plddt: float) -> float:
    placements = [value for each in bindings for value in (each.iptm, 1 / (1 + (each.pae / _HALF_PAE) ** 2))]
    return float(np.nan_to_num(plddt) + np.nan_to_num(placements).max(initial=0)) / 2


def ranking_factors(scores: Floats, impossible: Bools) -> Floats:
    """(M,): what the estimate that sets the ranks is multiplied by. scores: (M,), NaN for a model with no partner.

    So poses on one protein are put in order, while the best pose, and a model with none, keep their estimates.
    """
    behind = np.nan_to_num(np.nanmax(scores, initial=0) - scores)
    return np.where(impossible, SUNK, 1 - _LARGEST_LOSS * behind)
