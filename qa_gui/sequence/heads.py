"""Our networks that turn a sequence, with or without ESM-2's reading of it, into structural predictions."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.nn import Layers, Tensor
from qa_gui.sequence.esm_reading import EsmFeatures
from qa_gui.sequence.priors import DISTANCE_BINS

SHAPES = 17
RESIDUE_WIDTH = 96
PAIR_WIDTH = 32
_PAIR_HEADS = 4
_SEPARATION_EDGES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 17, 20, 24, 30, 40, 56, 80, 120])
_LONGEST_FITTED = 300


@dataclass(frozen=True)
class ResidueOutputs:
    hidden: Tensor
    secondary: Tensor
    """(L, 3) logits."""
    shape: Tensor
    """(L, 17) logits."""
    accessibility: Tensor
    """(L,) logits."""


def residue_inputs(types: Ints, esm: EsmFeatures | None) -> Floats:
    """(L, features): the residue, its place in the chain and, from ESM-2, its embedding and attention."""
    length = len(types)
    place = np.arange(length)
    parts = [
        np.eye(20)[types] * 3,
        np.exp(-np.stack([place, place[::-1]], axis=1) / 4),
        np.full((length, 1), np.log(min(length, _LONGEST_FITTED) / 150)),
    ]
    if esm is not None:
        nearby = [esm.attention[place, np.clip(place + step, 0, length - 1)] for step in (-3, 0, 3)]
        extremes = [esm.attention.max(axis=1), esm.attention.min(axis=1)]
        parts += [esm.embedding * 3, np.hstack(nearby + extremes) / 10]
    return np.hstack(parts, dtype=np.float32)


def residue_network(layers: Layers, inputs: Tensor, dilations: tuple[int, ...]) -> ResidueOutputs:
    x = layers.dense(inputs, "residue.in", RESIDUE_WIDTH)
    for block, dilation in enumerate(dilations):
        window = layers.shifted(layers.dropout(layers.norm(x), 0.1), [k * dilation for k in range(-2, 3)])
        mixed = layers.relu(layers.dense(window, f"residue.{block}.mix", RESIDUE_WIDTH))
        x = x + layers.dense(mixed, f"residue.{block}.out", RESIDUE_WIDTH)
    x = layers.norm(x)
    x = layers.norm(x + layers.dense(x.mean(axis=0, keepdims=True), "residue.chain.out", RESIDUE_WIDTH))
    outputs = layers.dense(x, "residue.head", 3 + SHAPES + 1)
    return ResidueOutputs(x, outputs[:, :3], outputs[:, 3:-1], outputs[:, -1])


def pair_inputs(positions: Ints, attention: Floats | None) -> Floats:
    """(n, n, features) for the residues at these positions: their separation, and ESM-2's attention between them."""
    offset = positions[None] - positions[:, None]
    classes = np.eye(len(_SEPARATION_EDGES) + 1, dtype=np.float32) * 2
    parts = [classes[np.digitize(np.abs(offset), _SEPARATION_EDGES)], np.sign(offset)[..., None]]
    return np.concatenate(parts if attention is None else [*parts, attention / 4], axis=-1, dtype=np.float32)


def pair_network(layers: Layers, residues: Tensor, pairs: Tensor, dilations: tuple[int, ...]) -> Tensor:
    """(n, n, DISTANCE_BINS + 1): logits of the CA distance's bins, then the logit of strand pairing."""
    first, second, left, right = (layers.dense(residues, f"pair.residue.{k}", PAIR_WIDTH) for k in range(4))
    z = layers.dense(pairs, "pair.in", PAIR_WIDTH) + (first[:, None] + second[None] + left[:, None] * right[None]) / 2
    for block, dilation in enumerate(dilations):
        local = layers.relu(layers.convolve_pairs(layers.norm(z), f"pair.{block}.convolve", dilation))
        z = z + layers.dense(local, f"pair.{block}.local.out", PAIR_WIDTH)
        z = z + _through_neighbours(layers, layers.norm(z), f"pair.{block}")
    hidden = layers.relu(layers.dense(layers.norm(z), "pair.last", PAIR_WIDTH * 2))
    logits = layers.dense(hidden, "pair.head", DISTANCE_BINS + 1)
    return (logits + logits.swapaxes(0, 1)) / 2


def _through_neighbours(layers: Layers, z: Tensor, name: str) -> Tensor:
    """What i's likely neighbours say about j. It is how two contacts imply a third distance."""
    length = len(z)
    weights = layers.softmax(3 * layers.dense(z, f"{name}.choose", _PAIR_HEADS).swapaxes(1, 2)).swapaxes(0, 1)
    values = z.reshape(length, length, _PAIR_HEADS, -1).swapaxes(1, 2).swapaxes(0, 1).reshape(_PAIR_HEADS, length, -1)
    heard = (weights @ values).reshape(_PAIR_HEADS, length, length, -1).swapaxes(0, 1).swapaxes(1, 2).reshape(z.shape)
    update = layers.dense(heard, f"{name}.heard.out", PAIR_WIDTH)
    return update + update.swapaxes(0, 1)
