"""Moving a domain as a rigid body, and bending the chain on either side to follow it."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from qa_gui.arrays import Ints
from qa_gui.modelling.relaxation import Forces
from qa_gui.modelling.settling import settle
from qa_gui.modelling.stretches import runs
from qa_gui.modelling.surroundings import Surroundings
from qa_gui.progress import Progress, silent
from qa_gui.structure import Model, Transform, length, with_backbone

_HINGE = 4
"""Residues on either side of a domain's edge that bend, at the least."""
_SLACK = 1.0
"""Å of the gap at an edge that each further residue can take up."""


def moved_domain(
    model: Model, surroundings: Surroundings, rows: Ints, move: Transform, progress: Progress = silent
) -> Model:
    """With these rows moved, the chain closed and the clashes mended."""
    model, inside = with_backbone(model), np.isin(np.arange(len(model)), rows)
    moved = move.move(model).xyz
    xyz, hinges = np.where(inside[:, None, None], moved, model.xyz), np.zeros(len(model), bool)
    for edge in np.flatnonzero(np.diff(inside) & surroundings.linked[1:]) + 1:
        reach = _HINGE + int(length(moved[edge, 0] - model.xyz[edge, 0]) / _SLACK / 2)
        hinges[max(edge - reach, 0) : edge + reach] |= (
            model.chain[max(edge - reach, 0) : edge + reach] == model.chain[edge]
        )
    # Each residue of a hinge keeps its shape, and lies between its two places as far as it lies along the hinge.
    for start, stop in runs(hinges):
        share = (
            gaussian_filter1d(inside[start:stop].astype(float), (stop - start) / 6, mode="nearest") - inside[start:stop]
        )
        xyz[start:stop] += (share[:, None] * (moved - model.xyz)[start:stop, 1])[:, None] * model.present[
            start:stop, :, None
        ]
    model = (
        settle(replace(model, xyz=xyz), surroundings, [Forces()], hinges) if hinges.any() else replace(model, xyz=xyz)
    )
    return settle(model, surroundings, free=inside | hinges, progress=progress)
