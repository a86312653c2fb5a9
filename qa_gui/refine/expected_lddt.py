"""The lDDT-CA to expect of any version of a model, from the chance of each value of each native distance."""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.modelling import WELL_STEP, Forces
from qa_gui.nn import run_network
from qa_gui.progress import Progress, silent
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.pair_evidence import BIN_CENTRES, PairEvidence
from qa_gui.structure import LDDT_RADIUS, LDDT_THRESHOLDS, Model, length

LEAST_GAIN = 0.002
"""In lDDT-CA. Less is no reason to graft or move a part."""

_GRID = np.arange(0, LDDT_RADIUS + 9, WELL_STEP, dtype=np.float32)
"""Å."""
_COUNTED = _GRID[_GRID < LDDT_RADIUS]
_EDGES = np.append(_COUNTED - WELL_STEP / 2, [LDDT_RADIUS, 17, 19, 21, 24, 28, 34, 80]).astype(np.float32)
"""Of the cells in which a native distance may lie. Only the first count towards lDDT."""
_PAIRS_AT_ONCE = 10_000
_FEWEST_COUNTED = 0.01
"""A pair that is less likely to count is left out."""
_BLUR, _WIDE_BLUR, _WIDE_THRESHOLDS = 0.3, 0.6, (2.0, 4.0, 8.0)
"""How soft lDDT's thresholds are made, as a share of each; and the same for a wide pull, which reaches further."""
_RELUCTANCE, _LEAST_TRUST = 0.06, 0.2
"""What an Å of change costs, in pairs that are kept, for a distance that is surely right; and the share of that for one
that is surely wrong. This trades a little of the mean gain for far smaller losses."""
_PULL = 8.0
"""The energy of a pair that is kept, in the units of `relax`."""
_WIDE_STRICTNESS, _EXACT_STRICTNESS = (0.01, 0.03), (0.05, 0.3)
"""Of the torsions, in each round of the two pulls."""


class ExpectedLddt:
    """For models on the L rows of an aligned pool."""

    def __init__(self, pool: AlignedPool, progress: Progress = silent) -> None:
        evidence, self._model = PairEvidence(pool), pool.model
        chances = np.zeros((len(evidence), len(_COUNTED)), np.float32)
        for start in range(0, len(evidence), _PAIRS_AT_ONCE):
            progress("Weighing the pool's distances", start, len(evidence))
            chances[start : start + _PAIRS_AT_ONCE] = _native_chances(evidence, slice(start, start + _PAIRS_AT_ONCE))
        first, second = evidence.first, evidence.second
        chances *= (pool.ordered[first] * pool.ordered[second])[:, None]
        own = length(pool.model.ca[first] - pool.model.ca[second])
        kept = (chances.sum(axis=1) > _FEWEST_COUNTED) | (own < LDDT_RADIUS)
        self._first, self._second, self._chances = first[kept], second[kept], chances[kept]
        self._counts = self._chances.sum(axis=1)
        self._table = self._chances @ _thresholds_met(LDDT_THRESHOLDS, _BLUR)
        """(pairs, grid): the share of each pair that is expected to be kept, at each modelled distance."""

    def total(self, model: Model) -> float:
        """Of a model with some or all of the rows."""
        return float(self._kept(self._spread(model), slice(None)).sum() / max(self._counts.sum(), 1))

    def residues(self, model: Model) -> Floats:
        """(L,): the same around each row."""
        kept, size = self._kept(self._spread(model), slice(None)), len(self._model)
        sums = [
            np.bincount(self._first, each, size) + np.bincount(self._second, each, size)
            for each in (kept, self._counts)
        ]
        return sums[0] / np.maximum(sums[1], 1)

    def gains(self, start: int, stop: int, ca: Floats) -> Floats:
        """(k,): the change in `total` with each of (k, stop - start, 3) new positions for these rows."""
        moved = np.zeros(len(self._model), bool)
        moved[start:stop] = True
        versions = np.tile(self._model.ca, (len(ca) + 1, 1, 1))
        versions[1:, start:stop] = ca
        kept = self._kept(versions, self._pairs_of(moved)).sum(axis=1)
        return (kept[1:] - kept[0]) / max(self._counts.sum(), 1)

    def pulls(self, model: Model, free: Bools | None = None) -> list[Forces]:
        """What draws a model of all the rows, or its (L,) free ones, from where they are towards a higher `total`.

        They are for `settle`. The first reaches far and lets the torsions turn freely, and the last is exact.
        """
        pairs = slice(None) if free is None else self._pairs_of(free)
        rows = np.column_stack([self._first[pairs], self._second[pairs]])
        own = length(np.diff(model.ca[rows], axis=1))
        trust = (self._kept(model.ca, pairs) + 0.01) / (self._counts[pairs] + 0.01)
        cost = _RELUCTANCE * np.maximum(trust, _LEAST_TRUST)[:, None] * (own < LDDT_RADIUS)
        reluctance = cost * np.sqrt(1 + (_GRID - own) ** 2)
        wide = _PULL * (reluctance - self._chances[pairs] @ _thresholds_met(_WIDE_THRESHOLDS, _WIDE_BLUR))
        exact = _PULL * (reluctance - self._table[pairs])
        return [Forces(rows, wide, strictness=each) for each in _WIDE_STRICTNESS] + [
            Forces(rows, exact, strictness=each) for each in _EXACT_STRICTNESS
        ]

    def _pairs_of(self, chosen: Bools) -> Ints:
        return np.flatnonzero(chosen[self._first] | chosen[self._second])

    def _spread(self, model: Model) -> Floats:
        ca = np.full_like(self._model.ca, np.nan)
        ca[np.searchsorted(self._model.position, model.position)] = model.ca
        return ca

    def _kept(self, ca: Floats, pairs: slice | Ints) -> Floats:
        """(..., p) from (..., L, 3). A missing residue keeps nothing."""
        distances = length(ca.take(self._first[pairs], axis=-2) - ca.take(self._second[pairs], axis=-2))
        place = np.fmin(distances / np.float32(WELL_STEP), np.float32(len(_GRID) - 1.001))
        rows, below = np.arange(len(self._table))[pairs], place.astype(np.intp)
        share = place - below
        return self._table[rows, below] * (1 - share) + self._table[rows, below + 1] * share


def _native_chances(evidence: PairEvidence, pairs: slice) -> Floats:
    """(p, cells under lDDT's radius): a mixture around the members' distances, times a power of the prediction."""
    inputs = evidence.inputs(pairs)
    found = run_network("distances", features=inputs["features"], log_weights=inputs["log_weights"])
    weights, scales, power = (found[name].mean(axis=0) for name in ("weights", "scales", "power"))
    below = np.zeros((len(weights), len(_EDGES)), np.float32)
    _add_mixtures(weights, np.ascontiguousarray(inputs["distances"]), scales, _EDGES, below)
    centres = (_EDGES[1:] + _EDGES[:-1]) / 2
    from_bins = np.array([np.interp(centres, BIN_CENTRES, row) for row in np.eye(len(BIN_CENTRES))], np.float32)
    chances = np.diff(below).clip(min=0) * np.exp(power[:, None] * inputs["prior"] @ from_bins)
    return chances[:, : len(_COUNTED)] / chances.sum(axis=1, keepdims=True)


@kernel
def _add_mixtures(weights: Floats, centres: Floats, scales: Floats, edges: Floats, below: Floats) -> None:
    """Student's t with two degrees of freedom, summed up to each edge, but for a constant."""
    for pair in range(len(weights)):
        for member in range(weights.shape[1]):
            weight, centre, scale = weights[pair, member], centres[pair, member], scales[pair, member]
            for edge in range(len(edges)):
                offset = edges[edge] - centre
                below[pair, edge] += weight * offset / np.sqrt(scale * scale + offset * offset)


def _thresholds_met(thresholds: tuple[float, ...], blur: float) -> Floats:
    """(native cells, grid): the share of the thresholds that each modelled distance meets, softened."""
    errors = np.abs(_COUNTED[:, None] - _GRID)
    return np.mean([0.5 - 0.5 * np.tanh((errors / limit - 1) / (2 * blur)) for limit in thresholds], axis=0)
