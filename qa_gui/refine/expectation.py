"""What the pool's better models say about the native's distances, and so about the gain from moving residues."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.refine.witnesses import Witnesses
from qa_gui.structure import LDDT_RADIUS, LDDT_THRESHOLDS, close_pairs, length

_STEP = 0.5
_GRID = np.arange(0, LDDT_RADIUS + 6, _STEP, dtype=np.float32)
"""Å."""
_SHARPNESS = 4
"""How strongly each distance is left to the witnesses that are best at its two residues."""
_BLUR = 0.3
"""How far a reference's distance is trusted, as a share of each of lDDT's thresholds."""


class Expectation:
    """The expected lDDT-CA of versions of the advised model, if each native distance is that of some witness."""

    def __init__(self, witnesses: Witnesses, ordered: Floats) -> None:
        self._ca = witnesses.ca[0]
        self._first, self._second = first, second = _close_in_any(witnesses.ca)
        distances = np.nan_to_num(length(witnesses.ca[:, first] - witnesses.ca[:, second]), nan=LDDT_RADIUS)
        trust = witnesses.weights[:, None] * (witnesses.quality[:, first] * witnesses.quality[:, second]) ** _SHARPNESS
        trust *= ordered[first] * ordered[second] / (trust.sum(axis=0) + 1e-30) * (distances < LDDT_RADIUS)
        cells, share = _on_grid(distances, np.arange(len(first)))
        size = len(first) * len(_GRID)
        mass = sum(
            np.bincount((cells + up).ravel(), (trust * s).ravel(), size) for up, s in enumerate([1 - share, share])
        )
        self._table = (np.reshape(mass, (-1, len(_GRID))).astype(np.float32) @ _kept(_GRID)).ravel() / (
            trust.sum() + 1e-12
        )

    def gains(self, start: int, stop: int, ca: Floats) -> Floats:
        """(k,): the change in expected lDDT-CA with each of (k, stop - start, 3) new positions for these rows."""
        first, second = self._first, self._second
        pairs = np.flatnonzero(((first >= start) & (first < stop)) | ((second >= start) & (second < stop)))
        versions = np.tile(self._ca, (len(ca) + 1, 1, 1))
        versions[1:, start:stop] = ca
        cells, share = _on_grid(
            length(versions.take(first[pairs], axis=1) - versions.take(second[pairs], axis=1)), pairs
        )
        scores = (self._table[cells] * (1 - share) + self._table[cells + 1] * share).sum(axis=1)
        return scores[1:] - scores[0]


def _close_in_any(ca: Floats) -> tuple[Ints, Ints]:
    codes = []
    for points in ca:
        rows = np.flatnonzero(~np.isnan(points[:, 0]))
        first, second = close_pairs(points[rows], LDDT_RADIUS)
        codes.append(rows[first] * len(points) + rows[second])
    return np.divmod(np.unique(np.concatenate(codes)), ca.shape[1])


def _on_grid(distances: Floats, pairs: Ints) -> tuple[Ints, Floats]:
    """The cell of a flat (pairs, grid) table just below each distance, and how far it lies towards the next."""
    place = np.minimum(distances / np.float32(_STEP), np.float32(len(_GRID) - 1.001))
    below = np.floor(place)
    return pairs * len(_GRID) + below.astype(np.intp), place - below


def _kept(true: Floats) -> Floats:
    """(n, grid): the share of lDDT's thresholds that each modelled distance meets, softened, given each true one."""
    errors = np.abs(true[:, None] - _GRID)
    return np.mean([0.5 - 0.5 * np.tanh((errors / limit - 1) / (2 * _BLUR)) for limit in LDDT_THRESHOLDS], axis=0)
