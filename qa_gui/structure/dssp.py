"""Secondary structure from backbone hydrogen bonds (Kabsch & Sander 1983), in three states."""

import math
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.structure.backbone import with_backbone
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs
from qa_gui.structure.residues import CA, PRO, C, N, O
from qa_gui.structure.vectors import unit

HELIX, STRAND, COIL = range(3)
STATE_LETTERS = "HEC"

BOND_ENERGY = -0.5
"""kcal/mol: an N-H to O=C energy below this is a hydrogen bond."""
_COUPLING = 27.888  # kcal Å/mol: the product of the partial charges
_LOWEST_ENERGY = -9.9
_LONGEST_CA_DISTANCE = 9.0


@dataclass(frozen=True, eq=False)
class SecondaryStructure:
    states: Ints
    """(L,) int8: HELIX (DSSP's H, G and I), STRAND (E and B) or COIL."""
    partners: Ints
    """(L, 2) int32: the rows of a residue's bridge partners, or -1."""
    acceptors: Ints
    """(L, 2) int32: the rows of the two carbonyls that its N-H binds best, or -1. They may be too weak to be bonds."""
    energies: Floats
    """(L, 2) float32, kcal/mol: the energies with those acceptors, the lower first; 0 for none."""

    @property
    def letters(self) -> str:
        return np.frombuffer(STATE_LETTERS.encode(), np.uint8)[self.states].tobytes().decode()


def assign_secondary(model: Model) -> SecondaryStructure:
    """DSSP's assignment. A model without backbone atoms is judged on rebuilt ones."""
    count, linked = len(model), model.linked
    xyz = model.xyz if model.present[:, : O + 1].all() else with_backbone(model).xyz
    hydrogens = xyz[:, N].copy()
    hydrogens[1:] += unit(xyz[:-1, C] - xyz[:-1, O])
    first, second = close_pairs(xyz[:, CA], _LONGEST_CA_DISTANCE)
    acceptors, energies = np.full((count, 2), -1, np.int32), np.zeros((count, 2), np.float32)
    _best_acceptors(xyz, hydrogens, linked & (model.types != PRO), first, second, acceptors, energies)
    bonds = np.where(energies < BOND_ENERGY, acceptors, -1)
    piece = np.cumsum(~linked, dtype=np.int64)
    states, partners = np.full(count, COIL, np.int8), np.full((count, 2), -1, np.int32)
    _mark_strands(bonds, piece, first, second, np.empty((len(first), 3), np.int64), states, partners)
    _mark_helices(bonds, piece, states)
    return SecondaryStructure(states, partners, acceptors, energies)


def _mark_helices(bonds: Ints, piece: Ints, states: Ints) -> None:
    """Two turns in a row make a helix. An alpha helix overrides a strand; 3-10 and pi helices take only free rows."""
    spans = np.where((bonds >= 0) & (piece[bonds] == piece[:, None]), np.arange(len(bonds))[:, None] - bonds, 0)
    for span, blocking in ((4, ()), (3, (HELIX, STRAND)), (5, (STRAND,))):
        closes_turn = (spans[:, 0] == span) | (spans[:, 1] == span)
        rows = np.flatnonzero(closes_turn[:-1] & closes_turn[1:])[:, None] - np.arange(span)
        for state in blocking if len(rows) else ():
            rows = rows[(states[rows] != state).all(axis=1)]
        states[rows] = HELIX


@kernel
def _best_acceptors(
    xyz: Floats, hydrogens: Floats, donates: Bools, first: Ints, second: Ints, acceptors: Ints, energies: Floats
) -> None:
    for k in range(2 * len(first)):
        donor, acceptor = (first[k >> 1], second[k >> 1]) if k & 1 else (second[k >> 1], first[k >> 1])
        if not donates[donor] or donor == acceptor + 1:
            continue
        on = ch = oh = cn = 1e-6
        for axis in range(3):
            n, h = xyz[donor, N, axis], hydrogens[donor, axis]
            c, o = xyz[acceptor, C, axis], xyz[acceptor, O, axis]
            on += (o - n) * (o - n)
            ch += (c - h) * (c - h)
            oh += (o - h) * (o - h)
            cn += (c - n) * (c - n)
        energy = _COUPLING * (1 / math.sqrt(on) + 1 / math.sqrt(ch) - 1 / math.sqrt(oh) - 1 / math.sqrt(cn))
        energy = energy if energy > _LOWEST_ENERGY else _LOWEST_ENERGY
        if energy < energies[donor, 0]:
            acceptors[donor, 1], energies[donor, 1] = acceptors[donor, 0], energies[donor, 0]
            acceptors[donor, 0], energies[donor, 0] = acceptor, energy
        elif energy < energies[donor, 1]:
            acceptors[donor, 1], energies[donor, 1] = acceptor, energy


@kernel
def _binds(bonds: Ints, donor: int, acceptor: int) -> bool:
    return (bonds[donor, 0] == acceptor) | (bonds[donor, 1] == acceptor)


@kernel
def _mark_strands(
    bonds: Ints, piece: Ints, first: Ints, second: Ints, bridges: Ints, states: Ints, partners: Ints
) -> None:
    found = 0
    for k in range(len(first)):
        i, j = first[k] + 0, second[k] + 0
        if (i == 0) | (j < i + 3) | (j == len(piece) - 1):
            continue
        parallel = _binds(bonds, i + 1, j) & _binds(bonds, j, i - 1) | _binds(bonds, j + 1, i) & _binds(bonds, i, j - 1)
        opposed = _binds(bonds, i + 1, j - 1) & _binds(bonds, j + 1, i - 1) | _binds(bonds, j, i) & _binds(bonds, i, j)
        if not (parallel | opposed) & (piece[i - 1] == piece[i + 1]) & (piece[j - 1] == piece[j + 1]):
            continue
        sense = 1 if parallel else -1
        states[i] = states[j] = STRAND
        partners[i, 0 if partners[i, 0] < 0 else 1] = j
        partners[j, 0 if partners[j, 0] < 0 else 1] = i
        # A bulge joins two bridges across at most one extra residue on one strand and four on the other.
        for earlier in range(found - 1, -1, -1):
            p, q = bridges[earlier, 0], bridges[earlier, 1]
            if i - p > 5:
                break
            step = (j - q) * sense
            joined = (step >= 0) & (step < (6 if i - p < 3 else 3)) & (bridges[earlier, 2] == sense)
            if joined & (piece[p] == piece[i]) & (piece[q] == piece[j]):
                for row in range(p, i):
                    states[row] = STRAND
                for offset in range(step):
                    states[q + offset * sense] = STRAND
        bridges[found, 0], bridges[found, 1], bridges[found, 2] = i, j, sense
        found += 1
