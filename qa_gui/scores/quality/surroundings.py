"""Which amino acid a place in a structure suits, judged from its backbone and its neighbours. Fitted on natives."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.nn import run_network
from qa_gui.structure import CA, Model, ideal_cb, nearest_others, residue_frames, with_backbone

NEIGHBOURS = 16
_SEPARATION = np.eye(9, dtype=np.float32)[:, [0, 1, 2, 3, 5, 6, 7, 8]]
_KINDS = np.eye(20, dtype=np.float32)
# Over a neighbour's 12 numbers: its CB and its CA, in Å, and two of its axes.
_TO_CB = np.repeat(np.array([1, 0, 0, 0], np.float32), 3)[:, None]
_SCALES = np.repeat(np.array([0.25, 0.25, 1, 1], np.float32), 3)


def describe_surroundings(model: Model) -> dict[str, Floats]:
    """The (L, k, features) `neighbours` of each residue, in its own frame, and their (L, 1, k) `weights`.

    Nothing shows a residue's own type. Weights fade to 0 at the edge, so that no neighbour enters abruptly.
    """
    xyz = with_backbone(model).xyz
    frames, cb = residue_frames(xyz), ideal_cb(xyz)
    count = min(NEIGHBOURS, len(model) - 1)
    near = nearest_others(cb, count)
    ends = np.concatenate([cb[:, None], xyz[:, CA, None], frames[:, :2]], axis=1).reshape(-1, 12)
    ends = ends.take(near, axis=0) - np.hstack([cb, cb, np.zeros((len(cb), 6), np.float32)])[:, None]
    local = (ends.reshape(len(model), -1, 3) @ frames.swapaxes(1, 2).copy()).reshape(len(model), count, 12)
    distance = np.sqrt(np.square(local) @ _TO_CB)
    local *= _SCALES
    place = model.position + 100 * model.chain.astype(np.int32)
    separation = _SEPARATION.take(place[near] - place[:, None] + 4, axis=0, mode="clip")
    features = np.concatenate([local, distance / 2 - 3.5, separation, _KINDS[model.types].take(near, axis=0)], axis=2)
    edge = distance.max(axis=1, keepdims=True, initial=0).clip(max=14)
    return {"neighbours": features, "weights": (edge - distance).clip(0, 2).swapaxes(1, 2) / 8}


def suitability(model: Model) -> Floats:
    """(L, 20): the log-odds of each amino acid in each residue's place, against its abundance."""
    return np.log(run_network("surroundings", **describe_surroundings(model))["odds"] + 0.02)
