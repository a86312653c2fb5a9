"""Sequence profiles: from an alignment's weighted frequencies, or from a lone sequence."""

from functools import cache

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure import AMINO_ACIDS

GAP, UNKNOWN = 20, 21
"""The symbols of an alignment beyond the 20 residue types."""

COMPOSITION = np.array([74, 52, 45, 54, 25, 34, 54, 74, 26, 68, 99, 58, 25, 47, 39, 57, 51, 13, 32, 73]) / 1000
"""(20,): the background frequencies of BLOSUM62 (Henikoff & Henikoff 1992)."""

MEAN_INDEL = 0.14
"""The mean share of gaps in a column of the training alignments. It stands in where a source says nothing of gaps."""

PSEUDOCOUNTS = 2.0
"""The weight of the substitution matrix in a profile, in independent sequences."""


@cache
def _substitutions() -> Floats:
    """(20, 20): the chance of each residue opposite a given one (row), by BLOSUM62, which is in half bits."""
    from Bio.Align import substitution_matrices

    scores = np.array(substitution_matrices.load("BLOSUM62").select(AMINO_ACIDS))
    chances = COMPOSITION * 2 ** (scores / 2)
    return chances / chances.sum(axis=1, keepdims=True)


def with_pseudocounts(frequencies: Floats) -> Floats:
    """(L, 20) observed frequencies, mixed with what the substitution matrix expects beside them.

    As in PSI-BLAST, the mean number of different residues in a column stands for the number of independent sequences.
    """
    sequences = np.count_nonzero(frequencies, axis=1).mean()
    mixed = sequences * frequencies + PSEUDOCOUNTS * frequencies @ _substitutions()
    return (mixed / mixed.sum(axis=1, keepdims=True)).astype(np.float32)


def pseudocount_profile(types: Ints) -> Floats:
    """(L, 20) float32: the profile of a lone sequence."""
    return with_pseudocounts(np.eye(20)[types])


def alignment_profile(symbols: Ints) -> tuple[Floats, Floats]:
    """The (L, 20) profile and the (L,) share of gaps of a (sequences, L) alignment of types, GAP and UNKNOWN.

    Sequences have the position-based weights of Henikoff & Henikoff (1994), so that near-copies share one vote.
    """
    weights = np.zeros(len(symbols))
    for column in symbols.T:
        counts = np.bincount(column, minlength=UNKNOWN + 1)[:GAP]
        votes = np.zeros(UNKNOWN + 1)
        np.divide(1, counts * np.count_nonzero(counts), out=votes[:GAP], where=counts > 0)
        weights += votes[column]
    totals = np.array([np.bincount(column, weights, minlength=UNKNOWN + 1) for column in symbols.T])
    residues = totals[:, :GAP].sum(axis=1, keepdims=True)
    frequencies = np.divide(totals[:, :GAP], residues, out=np.tile(COMPOSITION, (len(totals), 1)), where=residues > 0)
    return with_pseudocounts(frequencies), (totals[:, GAP] / weights.sum()).astype(np.float32)
