"""Building the most promising fits, and deciding which of them to offer."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.io import Entry
from qa_gui.modelling import graft
from qa_gui.progress import Progress
from qa_gui.refine.donors import Fit
from qa_gui.refine.rescoring import Rescoring
from qa_gui.refine.witnesses import Witnesses
from qa_gui.structure import Model

_LEAST_GAIN = 0.002
"""In the whole model's lDDT-CA."""
_RESCORED_SHARE = 0.3
"""How much of the expected gain comes from rescoring the hybrid. The rest is from the witnesses' distances."""
_MOST_GRAFTS = 20
_ATTEMPTS = 3
"""Fits built for one segment before it is given up."""
_LIGAND_CLASH = 2.4
"""Å."""

Offer = tuple[Fit, Model, float]
"""A fit, the hybrid built from it, and its expected gain."""


def offer_grafts(
    entry: Entry, witnesses: Witnesses, fits: Sequence[Sequence[Fit]], rescoring: Rescoring | None, progress: Progress
) -> tuple[dict[int, Offer], Model | None]:
    """At most one graft for each segment's fits, and the model with them all. Each works alone and with the rest."""
    host = hybrid = entry.model
    structure = entry.structure
    ligands = cKDTree(structure.xyz[structure.is_partner])
    taken = np.zeros(len(host), bool)
    offers: dict[int, Offer] = {}
    order = sorted((number for number in range(len(fits)) if fits[number]), key=lambda number: -fits[number][0].gain)
    for done, number in enumerate(order[:_MOST_GRAFTS]):
        progress("Building grafts", done, min(len(order), _MOST_GRAFTS))
        free = (fit for fit in fits[number] if fit.gain > _LEAST_GAIN / 4 and not taken[fit.start : fit.stop].any())
        for fit in list(best_of_each_donor(free))[:_ATTEMPTS]:
            piece = fit.piece(witnesses)
            alone = graft(host, fit.start, fit.stop, piece)
            if alone is None or _touching(alone, ligands) > _touching(host, ligands):
                continue
            rescored = rescoring.gain(alone) if rescoring else fit.gain
            gain = fit.gain + _RESCORED_SHARE * (rescored - fit.gain)
            if rescored <= 0 or gain < _LEAST_GAIN:
                continue
            if (together := graft(hybrid, fit.start, fit.stop, piece) if offers else alone) is not None:
                offers[number], hybrid, taken[fit.start : fit.stop] = (fit, alone, gain), together, True
                break
    return offers, hybrid if offers else None


def best_of_each_donor(fits: Iterator[Fit]) -> Iterator[Fit]:
    seen = set()
    for fit in fits:
        if fit.witness not in seen:
            seen.add(fit.witness)
            yield fit


def _touching(model: Model, ligands: cKDTree) -> int:
    if not ligands.n:
        return 0
    return int(ligands.query_ball_point(model.xyz[model.present], _LIGAND_CLASH, return_length=True).sum())
