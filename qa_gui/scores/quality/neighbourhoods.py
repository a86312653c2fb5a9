"""The weights with which the single-model network averages over what lies around each residue."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure import dot

_REACHES = {"near": 10.0, "wide": 18.0}
"""Å between CA atoms: a residue hears from its contacts, and from its part of the fold."""


def neighbourhood_weights(ca: Floats, ordered: Floats) -> dict[str, Floats]:
    """For each reach, (..., n, n) weights that average over a residue's surroundings. Absent residues have NaN `ca`."""
    present = ~np.isnan(ca[..., 0])
    points = np.where(present[..., None], ca - np.nanmean(ca, axis=-2, keepdims=True), 0)
    squares, ones = dot(points, points)[..., None], np.ones_like(points[..., :1])
    counted, graphs = (ordered * present)[..., None], {}
    for name, reach in _REACHES.items():
        # One product gives each pair's (reach² - distance²) times the neighbour's weight.
        own = np.concatenate([2 * points, reach * reach - squares, -ones], axis=-1)
        weights = own @ (np.concatenate([points, ones, squares], axis=-1) * counted).swapaxes(-1, -2)
        weights.clip(0, np.inf, out=weights)
        weights *= 1 / (weights @ ones + reach)
        graphs[name] = weights
    return graphs
