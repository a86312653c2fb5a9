"""What the networks that predict priors are told about a sequence, with or without ESM-2's features."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.sequence.esm import EsmFeatures

_SEPARATION_EDGES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 17, 20, 24, 30, 40, 56, 80, 120])
_LONGEST_FITTED = 300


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


def pair_inputs(positions: Ints, attention: Floats | None) -> Floats:
    """(n, n, features) for the residues at these positions: their separation, and ESM-2's attention between them."""
    offset = positions[None] - positions[:, None]
    classes = np.eye(len(_SEPARATION_EDGES) + 1, dtype=np.float32) * 2
    parts = [classes[np.digitize(np.abs(offset), _SEPARATION_EDGES)], np.sign(offset)[..., None]]
    return np.concatenate(parts if attention is None else [*parts, attention / 4], axis=-1, dtype=np.float32)
