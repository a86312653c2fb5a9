"""Building the most promising candidates, and deciding which of them to offer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qa_gui.modelling import Surroundings, graft
from qa_gui.progress import Progress
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.donors import GraftCandidate
from qa_gui.refine.expected_lddt import LEAST_GAIN, ExpectedLddt
from qa_gui.structure import Model

_LEAST_LOCAL_GAIN = 0.05
"""In lDDT-CA, for each residue that is replaced."""
_MOST_GRAFTS = 20
_ATTEMPTS = 2
"""Candidates built for one segment before it is given up."""


class Offer(NamedTuple):
    candidate: GraftCandidate
    hybrid: Model
    expected_gain: float
    """In the whole model's lDDT-CA."""


def offer_grafts(
    pool: AlignedPool,
    surroundings: Surroundings,
    expected_lddt: ExpectedLddt,
    candidates: Mapping[int, Sequence[GraftCandidate]],
    progress: Progress,
) -> tuple[dict[int, Offer], Model | None]:
    """At most one graft for each segment, by its number, and the model with them all. Each also works alone."""
    host = hybrid = pool.model
    taken, before = np.zeros(len(host), bool), expected_lddt.total(host)
    offers: dict[int, Offer] = {}
    best_gains = {number: found[0].gain for number, found in candidates.items() if found}
    order = sorted(best_gains, key=lambda number: -best_gains[number])[:_MOST_GRAFTS]
    for done, number in enumerate(order):
        progress("Building grafts", done, len(order))
        promising = [each for each in candidates[number] if each.gain > _least_gain(each, host) / 2]
        free = [each for each in promising if not taken[each.start : each.stop].any()]
        for candidate in list(best_of_each_donor(free))[:_ATTEMPTS]:
            rows, piece = slice(candidate.start, candidate.stop), candidate.piece(pool)
            alone = graft(host, surroundings, rows, piece, expected_lddt.pulls)
            if alone is None or (gain := expected_lddt.total(alone) - before) < _least_gain(candidate, host):
                continue
            together = graft(hybrid, surroundings, rows, piece, expected_lddt.pulls) if offers else alone
            if together is not None:
                offers[number], hybrid = Offer(candidate, alone, gain), together
                taken[rows] = True
                break
    return offers, hybrid if offers else None


def _least_gain(candidate: GraftCandidate, host: Model) -> float:
    return max(LEAST_GAIN, _LEAST_LOCAL_GAIN * (candidate.stop - candidate.start) / len(host))


def best_of_each_donor(candidates: Iterable[GraftCandidate]) -> Iterator[GraftCandidate]:
    seen = set()
    for candidate in candidates:
        if candidate.member not in seen:
            seen.add(candidate.member)
            yield candidate
