"""The small network that turns per-residue evidence into estimates. Both quality estimates use it."""

from collections.abc import Mapping, Sequence

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.nn import Layers, Tensor
from qa_gui.structure import dot

_WIDTH = 32
_MESSAGE = 12
_REACHES = (10.0, 18.0)
"""Å between CA atoms: a residue hears from its contacts, and from its part of the fold."""
_OFFSETS = ((-1, 1), (-3, 3))
"""For each round of messages, the neighbours along the chain that are heard."""


def standardised(features: Floats, parameters: Mapping[str, Floats]) -> Floats:
    """In standard deviations of the training data, within bounds. Missing evidence becomes the mean."""
    z = ((features - parameters["mean"]) / parameters["spread"]).astype(np.float32, copy=False)
    z[np.isnan(z)] = 0
    return z.clip(-5, 5, out=z)


def neighbourhoods(ca: Floats, ordered: Floats) -> list[Floats]:
    """For each reach, (..., n, n) weights that average over a residue's surroundings. Absent residues have NaN `ca`."""
    present = ~np.isnan(ca[..., 0])
    points = np.where(present[..., None], ca - np.nanmean(ca, axis=-2, keepdims=True), 0)
    squares, ones = dot(points, points)[..., None], np.ones_like(points[..., :1])
    counted, graphs = (ordered * present)[..., None], []
    for reach in _REACHES:
        # One product gives each pair's (reach² - distance²) times the neighbour's weight.
        own = np.concatenate([2 * points, reach * reach - squares, -ones], axis=-1)
        weights = own @ (np.concatenate([points, ones, squares], axis=-1) * counted).swapaxes(-1, -2)
        weights.clip(0, np.inf, out=weights)
        weights *= 1 / (weights @ ones + reach)
        graphs.append(weights)
    return graphs


def quality_network(
    layers: Layers, features: Tensor, shares: Tensor, graphs: Sequence[Tensor], *, outputs: int
) -> Tensor:
    """(batch, n, outputs) from (batch, n, features).

    shares: (batch, 1, n) weights of the mean over the chain. graphs: from `neighbourhoods`, or none.
    """
    x = layers.dense(layers.dropout(features, 0.05), "in", _WIDTH)
    x = x + layers.dense(layers.relu(x), "first.out", _WIDTH)
    for block, offsets in enumerate(_OFFSETS):
        h = layers.norm(x)
        message = layers.dense(h, f"{block}.message", _MESSAGE)
        heard = layers.join([h, layers.shifted(message, offsets), *layers.gathered(graphs, message)])
        mixed = layers.dense(heard, f"{block}.mix", _WIDTH) + layers.dense(shares @ h, f"{block}.chain", _WIDTH)
        x = x + layers.dense(layers.relu(mixed), f"{block}.out", _WIDTH)
    return layers.dense(x, "estimate.head", outputs) + 0.3 * layers.dense(shares @ features, "direct.head", outputs)
