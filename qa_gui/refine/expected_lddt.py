"""What the pool's better models say about the native's distances, and so about the gain from moving residues."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.structure import LDDT_RADIUS, LDDT_THRESHOLDS, close_pairs, length

_STEP = 0.5
_GRID = np.arange(0, LDDT_RADIUS + 6, _STEP, dtype=np.float32)
"""Å."""
_SHARPNESS = 4
"""How strongly each distance is left to the members that are best at its two residues."""
_BLUR = 0.3
"""How far a reference's distance is trusted, as a share of each of lDDT's thresholds."""


class ExpectedLddt:
    """The expected lDDT-CA of versions of the advised model, if each native distance is that of some pool member."""

    def __init__(self, pool: AlignedPool, ordered: Floats) -> None:
        """ordered: (L,), each residue's chance of being ordered."""
        self._ca = pool.ca[0]
        self._first, self._second = first, second = _pairs_close_in_any(pool.ca)
        distances = np.nan_to_num(length(pool.ca[:, first] - pool.ca[:, second]), nan=LDDT_RADIUS)
        trust = pool.weights[:, None] * (pool.quality[:, first] * pool.quality[:, second]) ** _SHARPNESS
        trust *= ordered[first] * ordered[second] / (trust.sum(axis=0) + 1e-30) * (distances < LDDT_RADIUS)
        cells, share = _on_grid(distances, np.arange(len(first)))
        size = len(first) * len(_GRID)
        below = np.bincount(cells.ravel(), (trust * (1 - share)).ravel(), size)
        above = np.bincount(cells.ravel() + 1, (trust * share).ravel(), size)
        native_distances = (below + above).reshape(-1, len(_GRID)).astype(np.float32)
        self._table = (native_distances @ _thresholds_met(_GRID)).ravel() / (trust.sum() + 1e-12)
        """(pairs x grid,): what each pair adds to the expected lDDT-CA at each modelled distance."""

    def gains(self, start: int, stop: int, ca: Floats) -> Floats:
        """(k,): the change in expected lDDT-CA with each of (k, stop - start, 3) new positions for these rows."""
        first, second = self._first, self._second
        pairs = np.flatnonzero(((first >= start) & (first < stop)) | ((second >= start) & (second < stop)))
        versions = np.tile(self._ca, (len(ca) + 1, 1, 1))
        versions[1:, start:stop] = ca
        distances = length(versions.take(first[pairs], axis=1) - versions.take(second[pairs], axis=1))
        cells, share = _on_grid(distances, pairs)
        scores = (self._table[cells] * (1 - share) + self._table[cells + 1] * share).sum(axis=1)
        return scores[1:] - scores[0]


def _pairs_close_in_any(ca: Floats) -> tuple[Ints, Ints]:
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


def _thresholds_met(true: Floats) -> Floats:
    """(n, grid): the share of lDDT's thresholds that each modelled distance meets, softened, given each true one."""
    errors = np.abs(true[:, None] - _GRID)
    return np.mean([0.5 - 0.5 * np.tanh((errors / limit - 1) / (2 * _BLUR)) for limit in LDDT_THRESHOLDS], axis=0)
