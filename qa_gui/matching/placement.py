"""Placing a model on a target: which residue is which, by sequence."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.errors import InputError
from qa_gui.matching.alignment import Alignment, align, chain_rows, chain_sequence
from qa_gui.structure import AMINO_ACIDS, CB, HAS_SLOT, SLOTS, Model, Target, distinct_chain_names

_SHORTEST_PIECE = 12
"""Residues. An unaligned stretch of this length may be another of the target's chains, written under the same id."""
_EQUALLY_COMPLETE = 0.9
"""Of identical chains, those with this share of the best one's residues compete by their contacts instead."""
_CONTACT = 10.0
"""Å between CA atoms."""


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a model's residues lie on a target."""

    position: Ints
    """(L,) int32: each row's index in the target, -1 for a residue that has none."""
    substitutions: tuple[str, ...]
    """Such as K12A: the target's residue, its number in the model's file, and the model's residue."""

    @property
    def left_out(self) -> int:
        return int(np.count_nonzero(self.position < 0))

    @property
    def placed(self) -> int:
        return len(self.position) - self.left_out

    def describe(self) -> str:
        """How the model's sequence differs from the target's; '' if it only lacks residues."""
        parts = []
        if self.substitutions:
            listed = ", ".join(self.substitutions[:5]) + (" and more" if len(self.substitutions) > 5 else "")
            parts.append(f"differs from the target at {listed}, where the side chain beyond CB is left out")
        if self.left_out:
            parts.append(f"has {self.left_out} residue{'s' * (self.left_out > 1)} outside the target, left out")
        return "; ".join(parts)


@dataclass(frozen=True, eq=False)
class _Candidate:
    rows: Ints
    sequence: str
    alignment: Alignment


def place(model: Model, target: Target) -> Model:
    """The model's residues that the target has, in the target's order and with its residue types."""
    placement = locate(model, target)
    if not placement.placed:
        raise InputError("its sequence is not that of the target")
    return apply_placement(model, target, placement)


def locate(model: Model, target: Target) -> Placement:
    """Match the model's chains with the target's, best match first. Chain names and their order play no part."""
    if len(model.chain_names) == 1 and target.sequences == (model.sequence,):
        return Placement(np.arange(len(model), dtype=np.int32), ())
    position = np.full(len(model), -1, np.int32)
    taken = np.zeros(len(target), bool)
    candidates = [each for rows in _ordered_chains(model) for each in _candidates(model, rows, target)]
    candidates += _rejoined_candidates(model, target)
    while candidates:
        best = _choose(candidates, model, position, target)
        candidates.remove(best)
        found = best.alignment.columns >= 0
        rows, columns = best.rows[found], best.alignment.columns[found]
        copies = [chain for chain, sequence in enumerate(target.sequences) if sequence == best.sequence]
        # An untouched copy comes first; failing that, this may be the second part of a chain that has its first.
        copies.sort(key=lambda chain: taken[target.starts[chain] : target.starts[chain + 1]].any())
        start = next((target.starts[chain] for chain in copies if not taken[target.starts[chain] + columns].any()), -1)
        if start < 0:
            continue
        position[rows] = start + columns
        taken[start + columns] = True
        candidates = [other for other in candidates if other.rows[-1] < best.rows[0] or other.rows[0] > best.rows[-1]]
        for rest in (best.rows[best.rows < rows[0]], best.rows[best.rows > rows[-1]]):
            if len(rest) >= _SHORTEST_PIECE:
                candidates += _candidates(model, rest, target)
    changed = np.flatnonzero((position >= 0) & (model.types != target.types[position]) & (model.types >= 0))
    names = [
        f"{AMINO_ACIDS[target.types[position[row]]]}{model.number[row]}{AMINO_ACIDS[model.types[row]]}"
        for row in changed
    ]
    return Placement(position, tuple(dict.fromkeys(names)))


def apply_placement(model: Model, target: Target, placement: Placement) -> Model:
    """The placed model. A residue of another type than the target's keeps its atoms up to CB."""
    position = placement.position
    if position[0] < 0 or (position[1:] <= position[:-1]).any():
        rows = np.argsort(position)[placement.left_out :]
        model, position = model.take(rows), position[rows]
    types, chain = target.types[position], target.chain[position]
    if (changed := types != model.types).any():
        present = model.present & HAS_SLOT[types] & ~(changed[:, None] & (np.arange(SLOTS) > CB))
        model = replace(model, present=present, xyz=np.where(present[..., None], model.xyz, np.float32(0)))
    names, firsts = [""] * len(target.sequences), np.flatnonzero(np.append(True, chain[1:] != chain[:-1]))
    own_names = distinct_chain_names([model.chain_names[each] for each in model.chain[firsts]], model.chain_names)
    for row, name in zip(firsts, own_names, strict=True):
        names[chain[row]] = name
    return replace(model, types=types, chain=chain, position=position, chain_names=tuple(names))


def _ordered_chains(model: Model) -> list[Ints]:
    """Each chain's rows, in an order that the structure alone sets: most compact about the model's centre first."""
    chains = [np.arange(rows.start, rows.stop) for rows in chain_rows(model)]
    if len(chains) > 1:
        ca = model.ca.astype(float)
        spread = ((ca - ca.mean(axis=0)) ** 2).sum(axis=1)
        chains.sort(key=lambda rows: spread[rows].mean())
    return chains


def _candidates(model: Model, rows: Ints, target: Target) -> list[_Candidate]:
    own = chain_sequence(model, rows)
    found = [_Candidate(rows, each, align(own, each)) for each in dict.fromkeys(target.sequences)]
    return [each for each in found if each.alignment.is_same_protein(min(len(rows), len(each.sequence)))]


def _rejoined_candidates(model: Model, target: Target) -> list[_Candidate]:
    """Two chains that are numbered on and together fit one of the target's, as when a gap was taken for an end."""
    chains = chain_rows(model)
    if len(chains) <= len(target.sequences):
        return []
    pairs = [(one, other) for one, other in pairwise(chains) if model.number[other.start] > model.number[one.stop - 1]]
    found = [each for one, other in pairs for each in _candidates(model, np.arange(one.start, other.stop), target)]
    return [each for each in found if each.alignment.matches == len(each.rows)]


def _choose(candidates: list[_Candidate], model: Model, position: Ints, target: Target) -> _Candidate:
    """The best match. Of more copies than the target has, as in a crystal, one that touches the other chains."""

    def merit(each: _Candidate) -> tuple[int, int, int]:
        return each.alignment.matches, -each.alignment.mismatches, -len(each.sequence)

    best = max(candidates, key=merit)
    rivals = [each for each in candidates if each.sequence == best.sequence]
    starts = [target.starts[chain] for chain, each in enumerate(target.sequences) if each == best.sequence]
    free = sum(not ((position >= start) & (position < start + len(best.sequence))).any() for start in starts)
    if not 0 < free < len(rivals):
        return best
    ca = model.ca

    def contacts(each: _Candidate, others: Floats) -> int:
        return sum(int((((others - point) ** 2).sum(axis=1) < _CONTACT**2).sum()) for point in ca[each.rows])

    complete = [each for each in rivals if each.alignment.matches >= _EQUALLY_COMPLETE * best.alignment.matches]
    if (placed := position >= 0).any():
        return max(complete, key=lambda each: contacts(each, ca[placed]))
    # A partner may be bound to only one of the copies.
    partners = [each.rows for each in candidates if not any(each.rows is rival.rows for rival in rivals)]
    if not partners:
        return best
    return max(complete, key=lambda each: (contacts(each, ca[np.concatenate(partners)]) > 0, merit(each)))
