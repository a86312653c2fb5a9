"""What the networks that predict priors are told about a sequence, with or without ESM-2's features."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.sequence.esm import EsmFeatures

PAIR_BLOCK = 4
"""Residues: the pair network halves its map twice."""

_SEPARATION_EDGES = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 24, 40, 70, 120])
_LONGEST_FITTED = 400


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
        extremes = [esm.attention.max(axis=0), esm.attention.min(axis=0)]
        parts += [esm.embedding * 3, np.hstack(nearby + extremes) / 5]
    return np.hstack(parts, dtype=np.float32)


def padded_rows(length: int) -> Ints:
    """All of a chain's positions, with the last repeated up to a multiple of PAIR_BLOCK."""
    return np.arange(length + -length % PAIR_BLOCK).clip(max=length - 1)


def pair_inputs(rows: Ints, attention: Floats | None) -> Floats:
    """(n, n, features) for the residues at these positions: their separation and ESM-2's (n, n, channels) attention."""
    offsets = np.arange(-_SEPARATION_EDGES[-1], _SEPARATION_EDGES[-1] + 1)
    classes = 2 * np.eye(len(_SEPARATION_EDGES) + 1)[np.digitize(np.abs(offsets), _SEPARATION_EDGES)]
    channels = 0 if attention is None else attention.shape[2]
    table = np.column_stack([np.zeros((len(offsets), channels)), classes, np.sign(offsets)]).astype(np.float32)
    inputs = table.take(rows[None] - rows[:, None] - offsets[0], axis=0, mode="clip")
    if attention is not None:
        inputs[..., :channels] = attention
    return inputs
