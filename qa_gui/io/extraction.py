"""From gemmi's structure to ours: the amino acids as a `Model`, and all else as its `Extras`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import gemmi
import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.atom_names import CHAIN_END, UNKNOWN, UNLISTED, is_unusual, residue_kind, types_and_slots
from qa_gui.io.chains import Break, find_breaks, join_parts
from qa_gui.io.custom_residues import link_residues
from qa_gui.io.text import decode_text
from qa_gui.structure import (
    ATOM_RECORD,
    BOND_RECORD,
    CA,
    LONGEST_CA_STEP,
    RESIDUE_RECORD,
    SLOTS,
    STANDARD_ATOM_NAMES,
    STANDARD_RESIDUE_NAMES,
    C,
    Extras,
    Model,
    N,
    ResidueKind,
    Structure,
    distinct_chain_names,
    split_extras,
)

FEWEST_RESIDUES = 3
_FEWEST_ATOMS = 4
"""Those of a backbone."""
_LARGEST_COORDINATE = 1e5
"""Å. Single precision holds anything nearer to the origin to better than 0.01 Å."""
_LONGEST_PHOSPHODIESTER = 2.0
"""Å from O3' to the next nucleotide's P."""


class Extracted(NamedTuple):
    model: Model
    """With type UNKNOWN where a residue's name does not tell."""
    extras: Extras | None
    """None if the model holds all that there is."""
    warning: str
    breaks: tuple[Break, ...]
    """Those that `chain_starts` is to judge."""
    renamed: bool
    """Whether chains that shared an id have been given names of their own."""


def extract_model(source: gemmi.Structure) -> Extracted:
    """From a structure of one model. Raises `InputError` if it holds no usable protein."""
    structure, types = _tabulate(source)
    chosen = _choose_atoms(structure)
    residues, hosts = _amino_acids(structure, types, chosen)
    part = structure.residues["chain"].copy()
    part[residues] = part[hosts]
    model, warning = _without_overlaps(_protein_view(structure, types, chosen, residues, part))
    names = distinct_chain_names(model.chain_names, structure.chain_names.tolist())
    if renamed := names != model.chain_names:
        model = replace(model, chain_names=names)
    breaks = find_breaks(model, part[model.file_index], chosen[model.file_index, CHAIN_END] >= 0)
    if _holds_all(model, structure):
        return Extracted(model, None, warning, breaks, renamed)
    # The records are still this function's own, so they are finished in place.
    slots = np.full(len(structure.atoms) + 1, -1, np.int8)
    slots[chosen[residues, :SLOTS]] = np.arange(SLOTS)
    structure.atoms["slot"] = slots[:-1]
    if len(residues) < len(types):
        structure.residues["kind"] = _residue_kinds(structure, residues)
    return Extracted(model, split_extras(structure, model), warning, breaks, renamed)


def _tabulate(source: gemmi.Structure) -> tuple[Structure, Ints]:
    """The table, in which every atom has the slot that its name asks for, and each residue's type."""
    chain_names, bonds = np.array([each.name for each in source[0]]), _bonds(source)
    flat = _flattened(source)
    if not len(flat):
        raise InputError("it holds no atoms")
    chain = np.repeat(np.arange(len(source[0])), [each.count_atom_sites() for each in source[0]])
    names, numbers, codes = _packed(flat.residue_names), flat.resnums, flat.icodes
    opens = np.ones(len(chain) + 1, bool)
    opens[1:-1] = (chain[1:] != chain[:-1]) | (numbers[1:] != numbers[:-1]) | (codes[1:] != codes[:-1])
    opens[1:-1] |= names[1:] != names[:-1]
    edges = np.flatnonzero(opens)
    firsts, sizes = edges[:-1], edges[1:] - edges[:-1]

    residues = np.zeros(len(firsts), RESIDUE_RECORD)
    residues["chain"], residues["number"] = chain[firsts], numbers[firsts]
    residues["insertion"], residues["name"] = _letters(codes[firsts]), names[firsts].view("S8")
    residues["hetero"] = flat.het_flags[firsts] == ord("H")

    atoms, atom_names = np.empty(len(chain), ATOM_RECORD), _packed(flat.atom_names)
    types, atoms["slot"] = types_and_slots(names[firsts].tobytes(), sizes.tobytes(), atom_names.tobytes())
    atoms["residue"] = np.arange(len(firsts)).repeat(sizes)
    atoms["name"], atoms["element"] = atom_names.view("S8"), flat.element_names
    atoms["altloc"], atoms["charge"] = _letters(flat.altlocs), flat.charge
    with np.errstate(over="ignore"):
        xyz, b, occupancy = [array.astype(np.float32) for array in (flat.pos, flat.b_iso, flat.occ)]
    return Structure(chain_names, residues, atoms, bonds, xyz, b, occupancy, np.full(len(firsts), -1)), types


def _flattened(source: gemmi.Structure) -> gemmi.FlatStructure:
    """gemmi's table has no room for an id of over 7 characters. Ours takes no ids from it, so such are cleared."""
    with suppress(RuntimeError):
        return gemmi.FlatStructure(source)
    for chain in source[0]:
        chain.name = ""
        for residue in chain:
            residue.subchain = residue.entity_id = ""
    return gemmi.FlatStructure(source)


def _letters(codes: Array) -> Array:
    """(n,) character codes as strings, empty for a blank."""
    return (codes * (codes.view(np.uint8) > ord(" "))).view("S1")


def _bonds(source: gemmi.Structure) -> Array:
    """The links that the file lists, but for those to a symmetry mate."""
    bonds = []
    if source.connections:
        source.assign_serial_numbers()
    for link in source.connections:
        first, second = (source[0].find_cra(partner).atom for partner in (link.partner1, link.partner2))
        if first and second and link.asu != gemmi.Asu.Different:
            bonds.append(((first.serial - 1, second.serial - 1), link.type.name.lower()))
    return np.array(bonds, BOND_RECORD)


def _packed(strings: Any) -> Array:
    """(n, 8) characters as (n,) integers."""
    return np.ascontiguousarray(strings).view(np.uint64)[:, 0]


def _bonded(ca: Floats) -> Bools:
    """Whether each CA is within bonding distance of the one before."""
    return np.append(False, np.linalg.norm(np.diff(ca, axis=0), axis=1) < LONGEST_CA_STEP)


def _choose_atoms(structure: Structure) -> Ints:
    """(R, 15): the atom in each slot, or -1. Of alternate locations, the most occupied and then the first."""
    atoms = np.flatnonzero(structure.atoms["slot"] >= 0)
    cells = (structure.atoms["residue"] * np.intp(CHAIN_END + 1) + structure.atoms["slot"])[atoms]
    chosen = np.full(len(structure.residues) * (CHAIN_END + 1), -1)
    chosen[cells] = atoms
    if np.count_nonzero(chosen >= 0) < len(atoms):
        order = np.argsort(-structure.occupancy[atoms], kind="stable")
        cells, first = np.unique(cells[order], return_index=True)
        chosen[cells] = atoms[order[first]]
    return chosen.reshape(-1, CHAIN_END + 1)


def _amino_acids(structure: Structure, types: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The indices of the residues that make the model, and for each the residue whose chain it is in."""
    has_backbone = (chosen[:, N] >= 0) & (chosen[:, C] >= 0)
    found = np.flatnonzero((chosen[:, CA] >= 0) & ((types != UNLISTED) | has_backbone))
    if len(alternatives := found[structure.atoms["altloc"][chosen[found, CA]] != b""]):
        found = np.setdiff1d(found, _minor_alternatives(structure, alternatives, chosen[alternatives, CA]))
    loose = structure.residues["hetero"][found] | (types[found] == UNLISTED)
    if loose.any():  # an amino acid that is bonded to no other is a ligand
        bonded = _bonded(structure.xyz[chosen[found, CA]])
        found = found[~loose | bonded | np.roll(bonded, -1)]
    if len(found) < FEWEST_RESIDUES:
        raise InputError(f"it holds no protein: {len(found)} amino acids have a CA atom")
    if len(found) > limits.RESIDUES:
        raise InputError(f"one model has more residues than the limit of {limits.RESIDUES:,}")
    if len(found) == len(types):
        return found, found
    may_link = np.bincount(structure.atoms["residue"]) >= _FEWEST_ATOMS
    may_link[found] = may_link[alternatives] = False
    if not may_link.any():
        return found, found
    return link_residues(structure, types, chosen, found, may_link)


def _minor_alternatives(structure: Structure, residues: Ints, alphas: Ints) -> Ints:
    """Those of these residues that lose to another kind of residue modelled at the same site."""
    labels = structure.residues[["chain", "number", "insertion"]]
    site = np.cumsum(np.append(True, labels[1:] != labels[:-1]))[residues]
    order = np.lexsort((-structure.occupancy[alphas], site))
    return residues[order[1:]][np.diff(site[order]) == 0]


def _protein_view(structure: Structure, types: Ints, chosen: Ints, file_index: Ints, part: Ints) -> Model:
    """The model of the L residues with these indices, from every residue's type, atoms and part of a chain."""
    types, chosen = types[file_index], chosen[file_index]
    # The point that is appended is what an empty slot takes.
    xyz = np.append(structure.xyz, np.zeros((1, 3), np.float32), axis=0).take(chosen[:, :SLOTS], axis=0)
    if not np.abs(xyz).max() < _LARGEST_COORDINATE:
        raise InputError("some coordinates are not numbers (NaN), or are impossibly large")
    name, number, insertion = (structure.residues[name][file_index] for name in ("name", "number", "insertion"))
    chain, chain_names = join_parts(structure.chain_names.tolist(), part[file_index], number, xyz[:, CA])
    others = np.flatnonzero(name != STANDARD_RESIDUE_NAMES[np.maximum(types, 0)]).tolist()
    b_column = structure.b[chosen[:, CA]]
    model = Model(
        xyz=xyz,
        present=chosen[:, :SLOTS] >= 0,
        types=np.maximum(types, UNKNOWN),
        chain=chain,
        position=np.arange(len(types), dtype=np.int32),
        number=number,
        insertion=insertion.view(np.uint8).astype(np.uint32).view("U1"),
        b_column=b_column if b_column.any() else np.full_like(b_column, np.nan),
        file_index=file_index.astype(np.int32),
        chain_names=chain_names,
        unusual=tuple(
            (int(file_index[row]), decode_text(name[row]).upper()) for row in others if is_unusual(name[row])
        ),
    )
    if (chain[1:] < chain[:-1]).any():
        return replace(model.take(np.argsort(chain, kind="stable")), position=model.position)
    return model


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


def _holds_all(model: Model, structure: Structure) -> bool:
    """Whether `Structure.of_model` gives the structure back."""
    residues, atoms = structure.residues, structure.atoms
    return bool(
        np.count_nonzero(model.present) == len(atoms)
        and len(model.chain_names) == len(structure.chain_names)
        and model.types.min() >= 0
        and STANDARD_ATOM_NAMES[model.types][model.present].tobytes() == atoms["name"].tobytes()
        and STANDARD_RESIDUE_NAMES[model.types].tobytes() == residues["name"].tobytes()
        and not (residues["hetero"].any() or atoms["charge"].any() or atoms["altloc"].view(np.uint8).any())
        and not len(structure.bonds)
        and (structure.occupancy == 1).all()
        and (structure.b == structure.b[atoms["slot"] == CA].take(atoms["residue"])).all()
    )


def _residue_kinds(structure: Structure, amino_acids: Ints) -> Ints:
    """(R,): by name where that tells, and else by a residue's size and bonds."""
    residues, atoms = structure.residues, structure.atoms
    kinds = np.array([residue_kind(name) for name in residues["name"].tolist()])
    unnamed = kinds == ResidueKind.LIGAND
    kinds[unnamed & (np.bincount(atoms["residue"]) == 1)] = ResidueKind.ION
    phosphorus, oxygen = np.full((2, len(residues), 3), np.nan)
    for points, name in ((phosphorus, b"P"), (oxygen, b"O3'")):
        points[atoms["residue"][atoms["name"] == name]] = structure.xyz[atoms["name"] == name]
    joined = np.append(False, np.linalg.norm(phosphorus[1:] - oxygen[:-1], axis=1) < _LONGEST_PHOSPHODIESTER)
    kinds[unnamed & (joined | np.roll(joined, -1))] = ResidueKind.NUCLEIC
    nucleic = kinds == ResidueKind.NUCLEIC
    in_strand = np.append(False, nucleic[1:] & nucleic[:-1] & (np.diff(residues["chain"]) == 0))
    is_free = (kinds == ResidueKind.PROTEIN) | (nucleic & ~(in_strand | np.roll(in_strand, -1)))
    kinds[is_free & residues["hetero"]] = ResidueKind.LIGAND
    kinds[amino_acids] = ResidueKind.PROTEIN
    return kinds
