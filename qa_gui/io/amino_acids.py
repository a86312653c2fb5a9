"""Taking the amino acids out of a gemmi structure, as a `Model`."""

from dataclasses import replace
from typing import Any, NamedTuple

import gemmi
import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.atom_names import CHAIN_END, UNKNOWN, UNLISTED, atom_slots, residue_type
from qa_gui.structure import CA, LONGEST_CA_STEP, RESIDUE_NAMES, SLOTS, C, Model, N

FEWEST_RESIDUES = 3
_LARGEST_COORDINATE = 1e5
"""Å. Single precision holds anything nearer to the origin to better than 0.01 Å."""
_STANDARD_NAMES = np.array(RESIDUE_NAMES, "S8").view(np.uint64)


class Extracted(NamedTuple):
    model: Model
    """With type UNKNOWN where a residue's name does not tell."""
    warning: str
    other_atoms: bool
    """Whether the structure holds atoms or residue names that the model does not."""


def extract_model(structure: gemmi.Structure) -> Extracted:
    """The amino acids of a structure of one model."""
    flat = gemmi.FlatStructure(structure)
    parts = [(chain.name, chain.count_atom_sites()) for chain in structure[0]]
    part = np.repeat(np.arange(len(parts)), [count for _, count in parts])
    if not len(part):
        raise InputError("it holds no atoms")
    names, numbers, codes = _packed(flat.residue_names), flat.resnums, flat.icodes.view(np.uint8)
    new_number = np.append(True, (part[1:] != part[:-1]) | (numbers[1:] != numbers[:-1]) | (codes[1:] != codes[:-1]))
    opens = new_number | np.append(True, names[1:] != names[:-1])
    firsts, row = np.flatnonzero(opens), np.cumsum(opens) - 1
    types = np.array([residue_type(name) for name in names[firsts].view("S8").tolist()], np.int8)

    slot = atom_slots(types[row], _packed(flat.atom_names))
    chosen = _choose_atoms(row, slot, flat.occ, len(firsts))
    keep = (chosen[:, CA] >= 0) & ((types != UNLISTED) | (chosen[:, [N, C]] >= 0).all(axis=1))
    if flat.altlocs.any():
        keep &= ~_minor_alternatives(np.cumsum(new_number)[firsts], chosen[:, CA], keep, flat)
    rows = np.flatnonzero(keep)
    loose = (flat.het_flags.view(np.uint8)[firsts[rows]] == ord("H")) | (types[rows] == UNLISTED)
    if loose.any():  # an amino acid that is bonded to no other is a ligand
        bonded = _bonded(flat.pos[chosen[rows, CA]])
        rows = rows[~loose | bonded | np.roll(bonded, -1)]
    _check_size(len(rows))
    chosen, firsts = chosen[rows], firsts[rows]

    present = np.ascontiguousarray(chosen[:, :SLOTS] >= 0)
    points = np.zeros((len(row) + 1, 3), np.float32)  # the last one is what an empty slot takes
    with np.errstate(over="ignore"):
        points[:-1] = flat.pos
    xyz = points.take(chosen[:, :SLOTS], axis=0)
    if not np.abs(xyz).max() < _LARGEST_COORDINATE:
        raise InputError("some coordinates are not numbers (NaN), or are impossibly large")
    chain, chain_names = _chains([name for name, _ in parts], part[firsts], numbers[firsts], xyz[:, CA], chosen)
    b_column = flat.b_iso[chosen[:, CA]].astype(np.float32)
    model = Model(
        xyz=xyz,
        present=present,
        types=np.maximum(types[rows], UNKNOWN),
        chain=chain,
        position=np.arange(len(rows), dtype=np.int32),
        number=numbers[firsts].astype(np.int32),
        insertion=np.where(codes[firsts] > ord(" "), codes[firsts], 0).astype(np.uint32).view("U1"),
        b_column=b_column if b_column.any() else np.full_like(b_column, np.nan),
        chain_names=chain_names,
    )
    if (chain[1:] < chain[:-1]).any():
        model = replace(model.take(np.argsort(chain, kind="stable")), position=model.position)
    model, warning = _without_overlaps(model)
    renamed = (names[firsts] != _STANDARD_NAMES[np.maximum(types[rows], 0)]).any()
    return Extracted(model, warning, bool(renamed or np.count_nonzero(model.present) < len(row)))


def _packed(strings: Any) -> Array:
    """(n, 8) characters as (n,) integers."""
    return np.ascontiguousarray(strings).view(np.uint64)[:, 0]


def _check_size(residues: int) -> None:
    if residues < FEWEST_RESIDUES:
        raise InputError(f"it holds no protein: {residues} amino acids have a CA atom")
    if residues > limits.RESIDUES:
        raise InputError(f"one model has more residues than the limit of {limits.RESIDUES:,}")


def _bonded(ca: Floats) -> Bools:
    """Whether each CA is within bonding distance of the one before."""
    return np.append(False, np.linalg.norm(np.diff(ca, axis=0), axis=1) < LONGEST_CA_STEP)


def _choose_atoms(row: Ints, slot: Ints, occupancy: Floats, residues: int) -> Ints:
    """(residues, 15): the atom in each slot, or -1. Of alternate locations, the most occupied and then the first."""
    atoms = np.flatnonzero(slot >= 0)
    cells = (row * (CHAIN_END + 1) + slot)[atoms]
    chosen = np.full(residues * (CHAIN_END + 1), -1)
    chosen[cells] = atoms
    if np.count_nonzero(chosen >= 0) < len(atoms):
        order = np.argsort(-occupancy[atoms], kind="stable")
        cells, first = np.unique(cells[order], return_index=True)
        chosen[cells] = atoms[order[first]]
    return chosen.reshape(residues, -1)


def _minor_alternatives(site: Ints, alpha: Ints, candidates: Bools, flat: gemmi.FlatStructure) -> Bools:
    """The residues that lose to another kind of residue modelled at the same site."""
    minor = np.zeros(len(site), bool)
    rows = np.flatnonzero(candidates & (flat.altlocs.view(np.uint8)[alpha] > ord(" ")))
    rows = rows[np.lexsort((-flat.occ[alpha[rows]], site[rows]))]
    minor[rows[1:]] = np.diff(site[rows]) == 0
    return minor


def _chains(names: list[str], part: Ints, number: Ints, ca: Floats, chosen: Ints) -> tuple[Ints, tuple[str, ...]]:
    """Join the parts that TER records and interruptions made of one chain. Returns (L,) indices and their names."""
    chain = np.zeros(len(part), np.int16)
    if len(names) == 1:
        return chain, (names[0],)
    chain_names: list[str] = []
    last_row: dict[str, int] = {}
    starts = np.flatnonzero(np.diff(part, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(part)], strict=True):
        name = names[part[start]]
        continues = False
        if (last := last_row.get(name)) is not None:
            step, closed = int(number[start]) - int(number[last]), chosen[last, CHAIN_END] >= 0
            bonded = _bonded(ca[[last, start]])[1]
            # Without chain ids, a TER is the only sign of a new chain, unless the numbering shows a gap.
            continues = (bonded and not closed and step >= 0) or (step > 0 if name else step > 1 and not closed)
        if last is not None and continues:
            chain[start:stop] = chain[last]
        else:
            chain[start:stop] = len(chain_names)
            chain_names.append(name)
        last_row[name] = stop - 1
    return chain, tuple(chain_names)


def _without_overlaps(model: Model) -> tuple[Model, str]:
    """Leave out atoms that share a point, as programs write those that they did not place. A lone CA stays."""
    x, y, z = np.rint(model.xyz.reshape(-1, 3).compress(model.present.ravel(), axis=0) * 1000).astype(np.int64).T
    spots = x + (y << 21) + (z << 42)
    ordered = np.sort(spots)
    if (ordered[1:] != ordered[:-1]).all():
        return model, ""
    rows, slots = np.nonzero(model.present)
    _, spot, counts = np.unique(spots, return_inverse=True, return_counts=True)
    alphas = np.bincount(spot[slots == CA], minlength=len(counts))
    lost = (counts[spot] > 1) & ~((slots == CA) & (alphas[spot] == 1))
    present = model.present.copy()
    present[rows[lost], slots[lost]] = False
    first = rows[lost][0]
    fault = f"atoms overlap others exactly ({lost.sum():,} in all), the first in residue {model.number[first]}"
    if present[:, CA].sum() < max(FEWEST_RESIDUES, len(model) / 2):
        raise InputError(fault)
    kept = replace(model, present=present, xyz=model.xyz * present[..., None]).take(present[:, CA])
    return replace(kept, position=np.arange(len(kept), dtype=np.int32)), f"{fault}; they are left out"
