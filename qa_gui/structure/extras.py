"""The compact form in which a `Structure` is kept and stored: its `Model`, and what the file holds beyond that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints, Strings
from qa_gui.structure.atoms import ATOM_RECORD, BOND_RECORD, HYDROGENS, RESIDUE_RECORD, ResidueKind, Structure
from qa_gui.structure.model import Model
from qa_gui.structure.partner_kinds import partner_residues
from qa_gui.structure.residues import SLOTS

_EMPTY: dict[str, Array] = {
    "chain_names": np.zeros(0, str),
    "residues": np.zeros(0, RESIDUE_RECORD),
    "atoms": np.zeros(0, ATOM_RECORD),
    "bonds": np.zeros(0, BOND_RECORD),
    "xyz": np.zeros((0, 3), np.float32),
    "b": np.zeros(0, np.float32),
    "occupancy": np.zeros(0, np.float32),
}


@dataclass(frozen=True, eq=False, slots=True)
class Extras:
    """A `Structure` less the values that its `Model` has.

    `Model.file_index` ties the two together, so the model's rows may be put in any order. It must not be moved.
    """

    chain_names: Strings
    residues: Array
    atoms: Array
    bonds: Array
    xyz: Floats
    """Of the atoms that have no slot."""
    b: Floats
    """Empty if every atom has the value of its residue's CA."""
    occupancy: Floats
    """Empty if it is 1 throughout."""

    @property
    def has_partners(self) -> bool:
        """Whether there is a nucleic acid, a ligand or an ion."""
        return bool(partner_residues(self.residues).any())

    @property
    def partner_xyz(self) -> Floats:
        """(n, 3): their heavy atoms."""
        atoms = self.atoms[self.atoms["slot"] < 0]
        return self.xyz[partner_residues(self.residues)[atoms["residue"]] & ~np.isin(atoms["element"], HYDROGENS)]


def split_extras(structure: Structure, model: Model) -> Extras:
    """What a structure holds beyond a model that was taken from it. `structure.row` plays no part.

    A chain that the model calls by another name, as when one has been split, is called so in the result too.
    """
    atoms, row = structure.atoms, _residue_rows(model, len(structure.residues))
    rows = row[atoms["residue"]]
    held = _is_held(model, rows, atoms["slot"])
    if np.count_nonzero(held) < np.count_nonzero(atoms["slot"] >= 0):
        atoms = atoms.copy()
        atoms["slot"][~held] = -1
    b_follows = rows.min() >= 0 and (structure.b == _residue_b(model)[rows]).all()
    return Extras(
        *_renamed_chains(structure, model, row),
        atoms,
        structure.bonds if len(structure.bonds) else _EMPTY["bonds"],
        structure.xyz.compress(~held, axis=0),
        _EMPTY["b"] if b_follows else structure.b,
        _EMPTY["occupancy"] if (structure.occupancy == 1).all() else structure.occupancy,
    )


def join_extras(model: Model, extras: Extras | None) -> Structure:
    """The whole structure. Atoms that have been cut from the model since `split_extras` are left out."""
    if extras is None:
        order = np.argsort(model.file_index, kind="stable")
        return replace(Structure.of_model(model.take(order)), row=order)
    row = _residue_rows(model, len(extras.residues))
    rows, slots = row[extras.atoms["residue"]], extras.atoms["slot"]
    xyz = model.xyz[rows, slots]
    xyz[slots < 0] = extras.xyz
    b = extras.b if len(extras.b) else _residue_b(model)[rows]
    occupancy = extras.occupancy if len(extras.occupancy) else np.ones_like(b)
    structure = Structure(extras.chain_names, extras.residues, extras.atoms, extras.bonds, xyz, b, occupancy, row)
    kept = (slots < 0) | _is_held(model, rows, slots)
    return structure if kept.all() else structure.take(kept)


def extras_to_arrays(extras: Sequence[Extras | None]) -> dict[str, Array]:
    """Those of M models as arrays that need no pickling. An array that models share is there once.

    For each field: its arrays end to end, and under `<field>_spans` each model's (M, 2) start and stop.
    """
    arrays = {}
    for name, empty in _EMPTY.items():
        own = [empty if each is None else getattr(each, name) for each in extras]
        distinct = {id(array): array for array in own}
        stops = dict(zip(distinct, np.cumsum([len(array) for array in distinct.values()]), strict=True))
        arrays[name] = np.concatenate([empty, *distinct.values()])
        arrays[f"{name}_spans"] = np.array([(stops[id(array)] - len(array), stops[id(array)]) for array in own])
    return arrays


def extras_from_arrays(arrays: Mapping[str, Array], models: Sequence[Model]) -> list[Extras | None]:
    """The inverse of `extras_to_arrays`. Raises `ValueError` unless the arrays are sound and fit these models."""
    columns = []
    for name, empty in _EMPTY.items():
        whole, spans = arrays[name], arrays[f"{name}_spans"]
        right_type = whole.dtype.kind == "U" if name == "chain_names" else whole.dtype == empty.dtype
        right_shape = whole.ndim == empty.ndim and whole.shape[1:] == empty.shape[1:]
        if not (right_type and right_shape and spans.dtype.kind == "i" and spans.shape == (len(models), 2)):
            raise ValueError(f"its {name} are not of the right type and shape")
        parts: dict[tuple[int, int], Array] = {}
        columns.append([parts.setdefault((start, stop), whole[start:stop]) for start, stop in spans.tolist()])
    extras = [Extras(*fields) if any(map(len, fields)) else None for fields in zip(*columns, strict=True)]
    if not all(each is None or _fits(each, model) for each, model in zip(extras, models, strict=True)):
        raise ValueError("its atoms do not fit its models")
    return extras


def _fits(extras: Extras, model: Model) -> bool:
    def within(indices: Ints, start: int, stop: int) -> bool:
        return bool(((start <= indices) & (indices < stop)).all())

    residues, residue, slot = extras.residues, extras.atoms["residue"], extras.atoms["slot"]
    steps = np.diff(residue, prepend=-1, append=len(residues))
    if not (
        within(steps, 0, 2)
        and steps[0] == steps[-1] == 1
        and within(slot, -1, SLOTS)
        and within(residues["chain"], 0, len(extras.chain_names))
        and within(residues["kind"], 0, len(ResidueKind))
        and within(extras.bonds["atoms"], 0, len(slot))
        and within(model.file_index, 0, len(residues))
        and len(extras.xyz) == np.count_nonzero(slot < 0)
        and {len(extras.b), len(extras.occupancy)} <= {0, len(slot)}
    ):
        return False
    cells = (_residue_rows(model, len(residues))[residue] * SLOTS + slot)[slot >= 0]
    return np.array_equal(np.sort(cells), np.flatnonzero(model.present))


def _renamed_chains(structure: Structure, model: Model, row: Ints) -> tuple[Strings, Array]:
    """The structure's chain names and residues."""
    part, names = structure.residues["chain"], np.array(model.chain_names)
    firsts = np.flatnonzero(np.append(True, model.chain[1:] != model.chain[:-1]))
    chains = model.chain[firsts]
    if not len(renamed := chains[structure.chain_names[part[model.file_index[firsts]]] != names[chains]]):
        return structure.chain_names, structure.residues
    chain = model.chain[row]
    name = np.where((row >= 0) & np.isin(chain, renamed), names[chain], structure.chain_names[part])
    opens = np.append(True, (part[1:] != part[:-1]) | (name[1:] != name[:-1]))
    residues = structure.residues.copy()
    residues["chain"] = np.cumsum(opens) - 1
    return name[opens], residues


def _residue_rows(model: Model, residues: int) -> Ints:
    row = np.full(residues, -1)
    row[model.file_index] = np.arange(len(model))
    return row


def _is_held(model: Model, rows: Ints, slots: Ints) -> Bools:
    return (rows >= 0) & (slots >= 0) & model.present.take(rows * SLOTS + slots)


def _residue_b(model: Model) -> Floats:
    return np.where(np.isnan(model.b_column), 0, model.b_column)
