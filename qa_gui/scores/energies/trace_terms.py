"""The seven terms of OPUS-Ca. Each finds groups of residues in a CA trace and gives each group a cell of a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.scores.energies.atom_pairs import separation
from qa_gui.structure import (
    AMINO_ACIDS,
    BOND_ENERGY,
    CA,
    SLOTS,
    Model,
    SecondaryStructure,
    angle_triplets,
    assign_secondary,
    close_pairs,
    dot,
    ideal_cb,
    length,
    unit,
    with_backbone,
)

PAIR_EDGES = np.arange(3, 16)
"""Å between CA atoms. The first bin stands for residues that overlap."""
OVERLAP = 2.8
CONTACT = 7.5
"""Both in Å between pseudo-CB atoms."""
BURIAL_REACH = 10.0
SEPARATION = 5
BEND_EDGES = (0.9, 1.25)
"""Radians: extended, between, helical."""
TORSION_BINS = 18
_CLASSES = ("AVILMC", "FWYH", "STNQGP", "DEKR")
RESIDUE_CLASS = np.array([next(k for k, group in enumerate(_CLASSES) if letter in group) for letter in AMINO_ACIDS])
_MOST_CONTACTS = 16
"""Of one residue with later ones. Only a collapsed model has more, and its triangles would grow as the cube."""

Found = tuple[Ints, tuple[Ints, ...]]
"""The (k, n) rows of n groups of k residues, and their (n,) indices along each axis of the term's table."""


@dataclass(frozen=True, eq=False)
class Trace:
    """What the terms share, all of it derived from the CA atoms."""

    model: Model
    secondary: SecondaryStructure
    side: Floats
    """(L, 3) unit vectors from CA to pseudo-CB."""
    pairs: Ints
    """(2, n) rows, ascending, within the last of PAIR_EDGES and at least SEPARATION apart in sequence."""
    steps: Floats
    """(n, 3) from the first CA of each pair to the second."""
    overlapping: Bools
    """(n,)."""
    contacts: Ints
    """(2, m): those of the pairs that are in contact."""
    neighbours: Ints
    """(L,): pseudo-CB atoms within BURIAL_REACH."""


def describe_trace(model: Model) -> Trace:
    present = np.tile(np.arange(SLOTS) == CA, (len(model), 1))
    rebuilt = with_backbone(replace(model, xyz=model.xyz * present[..., None], present=present))
    ca, cb = model.ca, ideal_cb(rebuilt.xyz)
    pairs = np.array(close_pairs(ca, float(PAIR_EDGES[-1])), np.intp)
    apart = length(cb.take(pairs[1], axis=0) - cb.take(pairs[0], axis=0))
    neighbours = np.bincount(pairs.compress(apart < BURIAL_REACH, axis=1).ravel(), minlength=len(model))
    distant = separation(model, pairs) >= SEPARATION
    pairs, apart = pairs.compress(distant, axis=1), apart[distant]
    steps = ca.take(pairs[1], axis=0) - ca.take(pairs[0], axis=0)
    overlapping = (apart < OVERLAP) | (length(steps) < PAIR_EDGES[1])
    contacts = pairs.compress((apart < CONTACT) & ~overlapping, axis=1)
    return Trace(model, assign_secondary(rebuilt), unit(cb - ca), pairs, steps, overlapping, contacts, neighbours)


def _thirds(cosines: Floats) -> Ints:
    return (cosines > -1 / 3).astype(np.intp) + (cosines > 1 / 3)


def _pairwise(trace: Trace) -> Found:
    """Both types, whether each side chain points to the other residue, past it or away, and the distance."""
    distance = length(trace.steps) + 1e-6
    one, other = trace.side.take(trace.pairs, axis=0)
    facing = _thirds(dot(one, trace.steps) / distance), _thirds(-dot(other, trace.steps) / distance)
    shell = (distance.astype(np.intp) - PAIR_EDGES[0]) * ~trace.overlapping
    return trace.pairs, (*trace.model.types.take(trace.pairs), *facing, _thirds(dot(one, other)), shell)


def _hydrogen_bonds(trace: Trace) -> Found:
    """Whether a rebuilt bond is local, and its strength in steps of 0.5 kcal/mol."""
    donors = np.flatnonzero(trace.secondary.energies[:, 0] < BOND_ENERGY)
    rows = np.array([donors, trace.secondary.acceptors[donors, 0]])
    strength = (trace.secondary.energies[donors, 0] / BOND_ENERGY).astype(np.intp) - 1
    return rows, (np.digitize(separation(trace.model, rows), (3, 6)), strength)


def _short_range(trace: Trace) -> Found:
    """The two middle types, the two bends and the torsion of four consecutive residues."""
    triplets = angle_triplets(trace.model)
    rows = np.flatnonzero(~np.isnan(triplets[:, 1]))
    first, torsion, second = triplets[rows].T
    twist = ((torsion + np.pi) * (TORSION_BINS / (2 * np.pi))).astype(np.intp)
    middle = np.array([rows - 1, rows])
    return middle, (*trace.model.types[middle], np.digitize(first, BEND_EDGES), np.digitize(second, BEND_EDGES), twist)


def _packing(trace: Trace) -> Found:
    """Type and secondary structure of two residues in contact."""
    return trace.contacts, tuple((trace.model.types * 3 + trace.secondary.states)[trace.contacts])


def _tripeptides(trace: Trace) -> Found:
    """The three-residue fragments around two residues in contact, on a four-letter alphabet."""
    classes, linked = RESIDUE_CLASS[trace.model.types], trace.model.linked
    fragments = np.roll(classes, 1) * 16 + classes * 4 + np.roll(classes, -1)
    rows = trace.contacts.compress((linked & np.roll(linked, -1))[trace.contacts].all(axis=0), axis=1)
    return rows, tuple(fragments[rows])


def _three_body(trace: Trace) -> Found:
    """The types of three residues in mutual contact."""
    first, second = trace.contacts
    later = np.minimum(np.searchsorted(first, first, side="right") - np.arange(len(first)) - 1, _MOST_CONTACTS)
    one, step = np.nonzero(np.arange(_MOST_CONTACTS) < later[:, None])
    rows = np.array([first[one], second[one], second[one + step + 1]])
    known, wanted = first * len(trace.model) + second, rows[1] * len(trace.model) + rows[2]
    rows = rows.compress(known.take(np.searchsorted(known, wanted), mode="clip") == wanted, axis=1)
    return rows, tuple(trace.model.types[rows])


def _solvation(trace: Trace) -> Found:
    """A residue's type and its neighbours, counted in twos."""
    return np.arange(len(trace.model))[None], (trace.model.types, trace.neighbours // 2)


@dataclass(frozen=True)
class Term:
    shape: tuple[int, ...]
    find: Callable[[Trace], Found]

    def cells(self, trace: Trace) -> tuple[Ints, Ints]:
        """The groups' rows and flat indices into the table. The end bins of each axis are open."""
        rows, indices = self.find(trace)
        return rows, np.ravel_multi_index(indices, self.shape, mode="clip")


TERMS = {
    "pairwise": Term((20, 20, 3, 3, 3, len(PAIR_EDGES) - 1), _pairwise),
    "hydrogen_bonds": Term((3, 6), _hydrogen_bonds),
    "short_range": Term((20, 20, 3, 3, TORSION_BINS), _short_range),
    "packing": Term((60, 60), _packing),
    "tripeptides": Term((64, 64), _tripeptides),
    "three_body": Term((20, 20, 20), _three_body),
    "solvation": Term((20, 16), _solvation),
}
