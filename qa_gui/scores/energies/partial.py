"""Totals that a model cannot improve by leaving residues or atoms out.

Two rules work together. No residue counts for worse than a stated value, which bounds what dropping it could gain.
Each missing residue is charged a multiple of that value, since its partners' scores change when it goes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.steps import ScoreValue
from qa_gui.scores.subject import Subject
from qa_gui.structure import HAS_SLOT, Model, cached_per_model

ENERGY_CHARGE = 5
"""Two of these are the halves of a residue's pairs. The rest covers how the bounds on its partners shift without it."""
_LANES = 4
"""Successive groups mostly share a residue. Summed in turn into separate rows, they need not wait for one another."""


class Interactions(NamedTuple):
    """The energies of n groups of k residues."""

    rows: Ints
    """(k, n)."""
    energies: Array

    def weighted(self, weight: float | np.bool_ | Array) -> "Interactions":
        return Interactions(self.rows, self.energies * weight)


def per_residue(terms: Sequence[Interactions], residues: int) -> Floats:
    """(residues,): every energy, shared equally within its group."""
    shares = np.zeros((_LANES, residues))
    for rows, energies in terms:
        _share(np.ascontiguousarray(rows, np.intp), np.ascontiguousarray(energies, np.float64), shares)
    return shares.sum(axis=0)


@kernel
def _share(rows: Ints, energies: Floats, shares: Floats) -> None:
    for member in range(len(rows)):
        for group in range(len(energies)):
            shares[group & _LANES - 1, np.uint64(rows[member, group])] += energies[group] / len(rows)


def charged_sum(subject: Subject, residues: Floats, worst: float, charge: float = 2) -> ScoreValue:
    """Sum (L,) per-residue values, charging for the target's residues that the model lacks.

    worst: the worst that a residue can count for. It is positive for an energy, negative where higher is better.
    charge: what a missing residue costs, in units of `worst`.
    """
    bounded = (np.minimum if worst > 0 else np.maximum)(residues, worst)
    missing = len(subject.context.target) - len(subject.model)
    return ScoreValue(float(bounded.sum(dtype=np.float64) + charge * worst * missing), bounded.astype(np.float32))


def charged_energy(subject: Subject, terms: Sequence[Interactions], worst: float) -> ScoreValue:
    """As `charged_sum`, for an energy between residues.

    Clipping a clashing residue would leave its partners' share of the clash unbounded, so the unfavourable energies
    themselves are scaled down until none of their residues is past `worst`.
    """
    count = len(subject.model)
    residues = per_residue(terms, count)
    if residues.max() > worst:
        unfavourable = [Interactions(rows, np.maximum(energies, 0)) for rows, energies in terms]
        excess = np.maximum(residues - worst, 0) / np.maximum(per_residue(unfavourable, count), worst)
        residues -= per_residue([term.weighted(excess.take(term.rows).max(axis=0)) for term in unfavourable], count)
    return charged_sum(subject, residues, worst, ENERGY_CHARGE)


def charged_atom_energy(subject: Subject, terms: Sequence[Interactions], worst: float) -> ScoreValue:
    """As `charged_energy`, with a residue that lacks atoms counting in the total as if it were missing.

    A backbone-only model pays the same charge but keeps its energy, so that a pool of them can still be ranked.
    """
    model = subject.model
    value = charged_energy(subject, terms, worst)
    complete = _complete_residues(model)
    if complete.all():
        return value
    total = value.total
    if model.has_side_chains:
        total = charged_energy(subject, [term.weighted(complete[term.rows].all(axis=0)) for term in terms], worst).total
    return ScoreValue(total + ENERGY_CHARGE * worst * float((~complete).sum()), value.residues)


@cached_per_model
def _complete_residues(model: Model) -> Array:
    return (model.present == HAS_SLOT[model.types]).all(axis=1)
