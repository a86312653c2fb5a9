"""The HMM's local score: each residue's log-odds given what precedes it, averaged along the chain.

Its background depends on the residue's environment, because models are wrong more often in exposed loops than in
buried strands, however likely the loop is in itself. It is fitted on predicted models with known errors.
"""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.storage import load_parameters
from qa_gui.structure import Model

_DECAY, _REACH = 4, 16
"""Residues: a neighbour's weight falls by e over the first, and ends at the second."""
_WINDOW = np.exp(-np.abs(np.arange(-_REACH, _REACH + 1)) / _DECAY)
_WINDOW /= _WINDOW.sum()


def along_chain(model: Model, values: Floats) -> Floats:
    """(L,) values averaged over each residue's neighbours. One that is missing, or past an end, counts as 0."""
    places = model.position + _REACH * model.chain.astype(np.int32)
    line = np.zeros(places[-1] + 1)
    line[places] = values
    return np.convolve(line, _WINDOW)[places + _REACH]


def local_scores(model: Model, log_odds: Floats, environments: Ints) -> Floats:
    """(L,) float32, in nats. 0 is about the average of predicted models."""
    background = load_parameters("hmm_background")
    averaged = along_chain(model, log_odds + background["offsets"][environments])
    return (averaged - background["mean"]).astype(np.float32)
