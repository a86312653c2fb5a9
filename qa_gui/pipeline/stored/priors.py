"""Storing a target's priors."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.pipeline.stored.folder import Folder
from qa_gui.sequence import DISTANCE_BINS, PairPriors, Priors
from qa_gui.structure import Target

_WIDTHS = {"profile": (20,), "indel": (), "secondary": (3,), "accessibility": (), "shape": (17,)}


def write_priors(folder: Folder, priors: Priors, target: Target) -> None:
    about = {"profile_kind": priors.profile_kind, "predictor": priors.predictor, "overrides": dict(priors.overrides)}
    folder.write_json("about", about)
    folder.write_arrays({name: getattr(priors, name) for name in _WIDTHS})
    for chain in map(target.sequences.index, dict.fromkeys(target.sequences)):
        pairs = priors.pairs[chain]
        upper = np.triu_indices(len(pairs.pairing))
        (folder / chain).write_arrays({"distances": pairs.distances[upper], "pairing": pairs.pairing[upper]})


def read_priors(folder: Folder, target: Target) -> Priors:
    about = folder.read_json("about")
    pairs = {}
    for sequence in dict.fromkeys(target.sequences):
        chain = folder / target.sequences.index(sequence)
        distances, pairing = chain.read_array("distances").reshape(-1, DISTANCE_BINS), chain.read_array("pairing")
        pairs[sequence] = PairPriors(_symmetric(distances, len(sequence)), _symmetric(pairing.ravel(), len(sequence)))
    return Priors(
        **{name: folder.read_array(name).reshape(len(target), *width) for name, width in _WIDTHS.items()},
        profile_kind=about["profile_kind"],
        pairs=tuple(pairs[sequence] for sequence in target.sequences),
        predictor=about["predictor"],
        overrides=about["overrides"],
    )


def _symmetric(upper: Floats, length: int) -> Floats:
    rows, columns = np.triu_indices(length)
    square = np.empty((length, length, *upper.shape[1:]), np.float32)
    square[rows, columns] = square[columns, rows] = upper
    return square
