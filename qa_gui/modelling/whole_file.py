"""Carrying a change of a model over to every atom of its file."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.modelling.faults import SEVERE_CLASH
from qa_gui.structure import CA, C, Model, O, ResidueKind, Structure, frames, shared_rows, with_backbone


def with_changed_model(structure: Structure, old: Model, new: Model) -> tuple[Structure, Model]:
    """The file of `old` with `new` in its place, and `new` with that file's indices.

    `new` may have moved, lost or gained atoms and residues. A residue that has moved loses its hydrogens and its other
    conformations, and water gives way to it. Everything else stays as it is.
    """
    old_rows, new_rows = shared_rows(old, new)
    # One more than the rows, so that -1 leads to -1.
    row_now, moved = np.full(len(old) + 1, -1), np.zeros(len(new) + 1, bool)
    row_now[old_rows], moved[:-1] = new_rows, True
    moved[new_rows] = (old.xyz[old_rows] != new.xyz[new_rows]).any(axis=(1, 2))
    structure = _moved_atoms(structure, old, new, row_now, moved)

    had = np.zeros_like(new.present)
    had[new_rows] = old.present[old_rows]
    own = Structure.of_model(new)
    gained = own.take(~had[new.present])
    structure = _merged(structure, gained, _places_in_file(structure, new))

    in_model = structure.row >= 0
    file_index = np.zeros(len(new), np.int32)
    file_index[structure.row[in_model]] = np.flatnonzero(in_model)
    index_now = dict(zip(old.file_index[old_rows].tolist(), file_index[new_rows].tolist(), strict=True))
    unusual = tuple((index_now[index], name) for index, name in old.unusual if index in index_now)
    return structure, replace(new, file_index=file_index, unusual=unusual)


def _moved_atoms(structure: Structure, old: Model, new: Model, row_now: Ints, moved: Array) -> Structure:
    """The file's own atoms that remain, where they now are, with the rows of `new`."""
    was, slots = structure.atom_row, structure.atoms["slot"]
    rows, atoms = row_now[was], structure.atoms.copy()
    in_slot, rides = (rows >= 0) & (slots >= 0), moved[rows] & (slots < 0)
    xyz = structure.xyz.copy()
    xyz[in_slot] = new.xyz[rows[in_slot], slots[in_slot]]
    # What has no slot in a standard residue is the OXT of a chain's end.
    before, after = with_backbone(old).xyz[was[rides]], with_backbone(new).xyz[rows[rides]]
    xyz[rides] = (
        np.vecmat(np.matvec(_carbonyl_axes(before), xyz[rides] - before[:, C]), _carbonyl_axes(after)) + after[:, C]
    )

    gone = ((was >= 0) & (rows < 0)) | (in_slot & ~new.present[rows, slots])
    gone |= rides & (~structure.is_heavy | (atoms["altloc"] != b""))
    gone |= (atoms["name"] == b"OXT") & (rows >= 0) & np.append(new.linked[1:], False)[rows] & moved[rows]
    if (water := structure.atom_kind == ResidueKind.WATER).any():
        shifted = cKDTree(new.xyz[new.present & moved[:-1, None]])
        struck = shifted.query(xyz[water & structure.is_heavy], distance_upper_bound=SEVERE_CLASH)[0] < SEVERE_CLASH
        gone |= np.isin(atoms["residue"], atoms["residue"][water & structure.is_heavy][struck])
    was_shared = moved[rows] & (atoms["altloc"] != b"")
    atoms["altloc"][was_shared] = b""
    occupancy = np.where(was_shared, np.float32(1), structure.occupancy)
    return replace(structure, atoms=atoms, xyz=xyz, occupancy=occupancy, row=row_now[structure.row]).take(~gone)


def _carbonyl_axes(xyz: Floats) -> Floats:
    return frames(xyz[:, C] - xyz[:, CA], xyz[:, O] - xyz[:, CA])


def _places_in_file(structure: Structure, model: Model) -> Floats:
    """(L,): each row's index among the file's residues. A new one lies a fraction from a neighbour in its chain."""
    places, known = np.full(len(model), np.nan), np.flatnonzero(structure.row >= 0)
    places[structure.row[known]] = known
    rows, present = np.arange(len(model)), np.flatnonzero(~np.isnan(places))
    before = present[(np.searchsorted(present, rows, "right") - 1).clip(min=0)]
    after = present[np.searchsorted(present, rows).clip(max=len(present) - 1)]
    neighbour = np.where(model.chain[before] == model.chain, before, after)
    return places[neighbour] + (rows - neighbour) / (2 * len(model) + 1)


def _merged(structure: Structure, gained: Structure, places: Floats) -> Structure:
    """With the gained atoms. Both have the rows of one model, whose residues go to these (L,) places in the file."""
    if not len(gained.atoms):
        return structure
    keys = np.append(np.arange(len(structure.residues)), places[gained.row])
    # A residue that the file has already comes first among equals, and so keeps its record.
    keys, first, residue_now = np.unique(keys, return_index=True, return_inverse=True)
    residues = np.concatenate([structure.residues, gained.residues])[first]
    residues["chain"] = structure.residues["chain"][np.rint(keys).astype(int)]

    atoms = np.concatenate([structure.atoms, gained.atoms])
    atoms["residue"] = residue_now[
        np.append(structure.atoms["residue"], gained.atoms["residue"] + len(structure.residues))
    ]
    has_gained = np.isin(atoms["residue"], atoms["residue"][len(structure.atoms) :])
    order = np.lexsort([has_gained * atoms["slot"].astype(np.uint8), atoms["residue"]])
    bonds = structure.bonds.copy()
    bonds["atoms"] = np.argsort(order)[bonds["atoms"]]
    xyz, b, occupancy = (
        np.concatenate([getattr(structure, name), getattr(gained, name)])[order] for name in ("xyz", "b", "occupancy")
    )
    return Structure(
        structure.chain_names,
        residues,
        atoms[order],
        bonds,
        xyz,
        b,
        occupancy,
        np.append(structure.row, gained.row)[first],
    )
