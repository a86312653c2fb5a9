"""The small network that turns per-residue evidence into estimates. Both quality estimates use it."""

from collections.abc import Mapping, Sequence

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.sequence.layers import Layers, Tensor

_MESSAGE = 12
_REACHES = (10.0, 18.0)
"""Å between CA atoms: a residue hears from its contacts, and from its part of the fold."""
_OFFSETS = ((-1, 1), (-3, 3), (-2, 2))


def standardised(features: Floats, parameters: Mapping[str, Floats]) -> Floats:
    """In standard deviations of the training data, within bounds. Missing evidence becomes the mean."""
    z = ((features - parameters["mean"]) / parameters["spread"]).astype(np.float32, copy=False)
    z[np.isnan(z)] = 0
    return z.clip(-5, 5, out=z)


def neighbourhoods(ca: Floats, ordered: Floats) -> list[Floats]:
    """For each reach, (..., n, n) weights that average over a residue's surroundings. Absent residues have NaN `ca`."""
    present = ~np.isnan(ca[..., 0])
    points = np.where(present[..., None], ca - np.nanmean(ca, axis=-2, keepdims=True), 0)
    squares = (points * points).sum(axis=-1)
    squares = squares[..., None] + squares[..., None, :] - 2 * points @ points.swapaxes(-1, -2)
    graphs = []
    for reach in _REACHES:
        weights = np.maximum(reach * reach - squares, 0) * (ordered * present)[..., None, :]
        weights *= 1 / (weights.sum(axis=-1, keepdims=True) + reach)
        graphs.append(weights)
    return graphs


def quality_network(
    layers: Layers, features: Tensor, shares: Tensor, graphs: Sequence[Tensor], *, width: int, blocks: int, outputs: int
) -> Tensor:
    """(batch, n, outputs) from (batch, n, features).

    shares: (batch, 1, n) weights of the mean over the chain. graphs: from `neighbourhoods`, or none.
    """
    x = layers.dense(layers.dropout(features, 0.05), "in", width)
    x = x + layers.dense(layers.relu(x), "first.out", width)
    for block in range(blocks):
        h = layers.norm(x)
        message = layers.dense(h, f"{block}.message", _MESSAGE)
        heard = layers.join([h, layers.shifted(message, _OFFSETS[block]), *(graph @ message for graph in graphs)])
        mixed = layers.dense(heard, f"{block}.mix", width) + layers.dense(shares @ h, f"{block}.chain", width)
        x = x + layers.dense(layers.relu(mixed), f"{block}.out", width)
    return layers.dense(x, "estimate.head", outputs)
