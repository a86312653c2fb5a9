"""Threading a sequence on another structure, through an imperfect alignment."""

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from numpy.random import Generator

from qa_gui.arrays import Floats, Ints
from qa_gui.modelling.decoys.rebuilding import DecoyBackbone, rebuild
from qa_gui.modelling.decoys.templates import Templates
from qa_gui.modelling.placement import squared_distances
from qa_gui.structure import AMINO_ACIDS, CB, COIL, Model, assign_secondary, decode

_BLOSUM = np.array(substitution_matrices.load("BLOSUM62").select(AMINO_ACIDS))
_FOLDS_TRIED = 4


def align_to_relative(model: Model, relative: Model, sloppiness: float, rng: Generator) -> Ints:
    """(L,): each residue's row in the relative, or -1. A sloppiness of 1 drowns the scores of most pairs in noise."""
    scores = _BLOSUM + rng.normal(0, 3 * sloppiness, _BLOSUM.shape)
    return _align(model.types, relative.types, scores, gap=rng.uniform(8, 13))[0]


def align_to_wrong_fold(model: Model, templates: Templates, rng: Generator) -> tuple[Model, Ints]:
    """A template of about the model's size whose helices, strands and burial come in a like order, and the rows."""
    unlikeness = np.abs(np.log(templates.lengths / (1.05 * len(model)))) + rng.uniform(0, 0.2, len(templates.lengths))
    state, buried = np.divmod(np.arange(len(AMINO_ACIDS)), 2)
    same_state = np.where(state[:, None] == state, np.where(state == COIL, 1.0, 2.0), -1.0)
    scores = same_state + np.where(buried[:, None] == buried, 0.7, -0.3)
    ours = _environments(model)
    folds = [templates.models[index] for index in np.argsort(unlikeness)[:_FOLDS_TRIED]]
    rows, totals = zip(*(_align(ours, _environments(fold), scores, gap=7) for fold in folds), strict=True)
    best = int(np.argmax(totals))
    return folds[best], rows[best]


def thread(backbone: DecoyBackbone, template: Model, rows: Ints, templates: Templates, rng: Generator) -> None:
    """Copy the template's backbone to the aligned residues, and build the rest. The chain ends up unbroken."""
    backbone.xyz[:] = template.xyz[rows, :CB]
    backbone.linked[1:] = True
    unknown = rows < 0
    jumps = np.flatnonzero((np.diff(rows) != 1) | ~template.linked[rows[1:]])
    unknown[jumps] = unknown[jumps + 1] = True
    rebuild(backbone, unknown, templates, rng)


def _environments(model: Model) -> Ints:
    """(L,): twice the secondary structure, plus one if the residue is among the more buried half."""
    crowding = (squared_distances(model.cb, model.cb) < 10.0**2).sum(axis=1)
    return 2 * assign_secondary(model).states + (crowding > np.median(crowding))


def _align(ours: Ints, theirs: Ints, scores: Floats, gap: float) -> tuple[Ints, float]:
    matrix = substitution_matrices.Array(AMINO_ACIDS, dims=2, data=scores)
    aligner = PairwiseAligner(substitution_matrix=matrix, open_gap_score=-gap, extend_gap_score=-gap / 10)
    aligner.end_gap_score = -gap / 15
    best = aligner.align(decode(ours), decode(theirs))[0]
    rows = np.full(len(ours), -1)
    for (start, stop), (first, last) in zip(*best.aligned, strict=True):
        rows[start:stop] = np.arange(first, last)
    return rows, best.score
