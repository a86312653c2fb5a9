"""The HMM's local score: each residue's log-odds given what precedes it, averaged along the chain.

Its background depends on the residue's environment, because models are wrong more often in exposed loops than in
buried strands, however likely the loop is in itself. It is fitted on predicted models with known errors.
"""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.energies import ENVIRONMENTS, subject_environments
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters
from qa_gui.structure import Model

_DECAY, _REACH = 3, 12
"""Residues: a neighbour's weight falls by e over the first, and ends at the second."""
_WINDOW = np.exp(-np.abs(np.arange(-_REACH, _REACH + 1)) / _DECAY)
_WINDOW /= _WINDOW.sum()


def along_chain(model: Model, values: Floats) -> Floats:
    """(L,) values averaged over each residue's neighbours. One that is missing, or past an end, counts as 0."""
    places = model.position + _REACH * model.chain.astype(np.int32)
    line = np.zeros(places[-1] + 1)
    line[places] = values
    return np.convolve(line, _WINDOW)[places + _REACH]


def background_terms(subject: Subject) -> Floats:
    """(L, ENVIRONMENTS + 1): each residue's environment, one-hot, and its relative accessibility."""
    return np.column_stack([np.eye(ENVIRONMENTS)[subject.once(subject_environments)], subject.accessibility])


def local_scores(subject: Subject, log_odds: Floats) -> Floats:
    """(L,) float32, in nats. 0 is about the average of predicted models."""
    background = load_parameters("hmm_background")
    averaged = along_chain(subject.model, log_odds + background_terms(subject) @ background["offsets"])
    return (averaged - background["mean"]).astype(np.float32)
