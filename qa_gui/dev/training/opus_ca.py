"""Deriving the tables of OPUS-Ca's seven terms from natives. Each is -ln(observed / expected)."""

from collections.abc import Iterable
from itertools import permutations

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.atom_potentials import sharp_natives
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.scores.energies import RESIDUE_CLASS, TERMS, describe_trace
from qa_gui.storage import save_parameters
from qa_gui.structure import BOND_ENERGY, Model

PSEUDOCOUNT = 5.0
"""Added to both the observed and the expected count, so that a sparse cell stays near 0."""
OVERLAP_ENERGY = 20.0
"""The other terms reward contacts, so without this a collapsed chain would score best."""
BOND_SHARES = (0.0, 0.5, 1.0)
"""What a hydrogen bond counts for across 2 residues, 3 to 5, and more. Local ones form in any fold, right or wrong."""


def count_terms(natives: Iterable[Model]) -> dict[str, Floats]:
    counts: dict[str, Floats] = {name: np.zeros(term.shape) for name, term in TERMS.items()}
    for native in natives:
        trace = describe_trace(native)
        for name, term in TERMS.items():
            np.add.at(counts[name].reshape(-1), term.cells(trace)[1], 1.0)
    return counts


def derive_tables(counts: dict[str, Floats]) -> dict[str, Floats]:
    types = counts["solvation"].sum(axis=1)
    states = counts["packing"].sum(axis=0).reshape(len(types), -1) + 1
    classes = np.bincount(RESIDUE_CLASS, types)
    return {
        "pairwise": _pairwise(counts["pairwise"]),
        "hydrogen_bonds": _hydrogen_bonds(counts["hydrogen_bonds"]),
        "short_range": _short_range(counts["short_range"]),
        "packing": _contacts(counts["packing"], types[:, None] * states / states.sum(axis=1, keepdims=True)),
        "tripeptides": _contacts(counts["tripeptides"], np.einsum("a,b,c->abc", classes, classes, classes)),
        "three_body": _three_body(counts["three_body"]),
        "solvation": _association(counts["solvation"]),
    }


def fit(workspace: Workspace, progress: Progress) -> None:
    natives = sharp_natives(workspace, "Counting CA traces", progress, whole=True)
    tables = derive_tables(count_terms(natives))
    save_parameters("opus_ca", {name: table.astype(np.float16) for name, table in tables.items()})


def _log_odds(observed: Floats, expected: Floats) -> Floats:
    return -np.log((observed + PSEUDOCOUNT) / (expected + PSEUDOCOUNT))


def _association(counts: Floats) -> Floats:
    """Against rows and columns that are independent."""
    return _log_odds(counts, np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def _contacts(counts: Floats, abundance: Floats) -> Floats:
    """Against partners drawn at random by their abundance."""
    shares = abundance / abundance.sum()
    return _log_odds(counts + counts.T, 2 * counts.sum() * np.outer(shares, shares))


def _pairwise(counts: Floats) -> Floats:
    """Against the distances of all residues, with every orientation equally likely."""
    counts = counts + counts.transpose(1, 0, 3, 2, 4, 5)
    shells = counts.mean(axis=(0, 1, 2, 3, 4)) / counts.mean(axis=(0, 1)).sum()
    energies = _log_odds(counts, counts.sum(axis=(2, 3, 4, 5), keepdims=True) * shells)
    energies[..., 0] = OVERLAP_ENERGY
    return energies


def _hydrogen_bonds(counts: Floats) -> Floats:
    """No log-odds, but DSSP's energy at the middle of each bin."""
    return np.outer(BOND_SHARES, BOND_ENERGY * (1.5 + np.arange(counts.shape[1])))


def _short_range(counts: Floats) -> Floats:
    """Against the shapes of all types."""
    shapes = counts.sum(axis=(0, 1)) / counts.sum()
    return _log_odds(counts, counts.sum(axis=(2, 3, 4), keepdims=True) * shapes)


def _three_body(counts: Floats) -> Floats:
    """Against the product of the three pair frequencies (Kirkwood's superposition)."""
    counts = np.sum([counts.transpose(order) for order in permutations(range(3))], axis=0)
    pair, single = counts.sum(axis=2) + 1, counts.sum(axis=(1, 2)) + 1
    expected = np.einsum("ab,bc,ca,a,b,c->abc", pair, pair, pair, *[1 / single] * 3)
    return _log_odds(counts, expected * counts.sum() / expected.sum())
