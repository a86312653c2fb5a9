"""Building the most promising candidates, and deciding which of them to offer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.io import Entry
from qa_gui.modelling import graft
from qa_gui.progress import Progress
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.donors import GraftCandidate
from qa_gui.refine.rescoring import Rescoring
from qa_gui.structure import Model

_LEAST_GAIN = 0.002
"""In the whole model's lDDT-CA."""
_RESCORED_SHARE = 0.3
"""How much of the expected gain comes from rescoring the hybrid. The rest is from the pool's distances."""
_MOST_GRAFTS = 20
_ATTEMPTS = 3
"""Candidates built for one segment before it is given up."""
_LIGAND_CLASH = 2.4
"""Å."""


class Offer(NamedTuple):
    candidate: GraftCandidate
    hybrid: Model
    expected_gain: float
    """In the whole model's lDDT-CA."""


def offer_grafts(
    entry: Entry,
    pool: AlignedPool,
    candidates: Sequence[Sequence[GraftCandidate]],
    rescoring: Rescoring | None,
    progress: Progress,
) -> tuple[dict[int, Offer], Model | None]:
    """At most one graft for each segment, by its number, and the model with them all. Each also works alone."""
    host = hybrid = entry.model
    structure = entry.structure
    ligands = cKDTree(structure.xyz[structure.is_partner])
    taken = np.zeros(len(host), bool)
    offers: dict[int, Offer] = {}
    best_gains = {number: found[0].gain for number, found in enumerate(candidates) if found}
    order = sorted(best_gains, key=lambda number: -best_gains[number])[:_MOST_GRAFTS]
    for done, number in enumerate(order):
        progress("Building grafts", done, len(order))
        promising = [each for each in candidates[number] if each.gain > _LEAST_GAIN / 4]
        free = [each for each in promising if not taken[each.start : each.stop].any()]
        for candidate in list(best_of_each_donor(free))[:_ATTEMPTS]:
            piece = candidate.piece(pool)
            alone = graft(host, candidate.start, candidate.stop, piece)
            if alone is None or _ligand_clashes(alone, ligands) > _ligand_clashes(host, ligands):
                continue
            rescored = rescoring.gain(alone) if rescoring else candidate.gain
            gain = candidate.gain + _RESCORED_SHARE * (rescored - candidate.gain)
            if rescored <= 0 or gain < _LEAST_GAIN:
                continue
            together = graft(hybrid, candidate.start, candidate.stop, piece) if offers else alone
            if together is not None:
                offers[number], hybrid = Offer(candidate, alone, gain), together
                taken[candidate.start : candidate.stop] = True
                break
    return offers, hybrid if offers else None


def best_of_each_donor(candidates: Iterable[GraftCandidate]) -> Iterator[GraftCandidate]:
    seen = set()
    for candidate in candidates:
        if candidate.member not in seen:
            seen.add(candidate.member)
            yield candidate


def _ligand_clashes(model: Model, ligands: cKDTree) -> int:
    if not ligands.n:
        return 0
    return int(ligands.query_ball_point(model.xyz[model.present], _LIGAND_CLASH, return_length=True).sum())
