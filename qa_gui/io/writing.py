"""Structures and models as gemmi's objects, and through those as PDB text."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, cycle, islice
from string import ascii_letters, digits

import gemmi
import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.structure import Model, Structure

_LETTERS = ascii_letters.swapcase() + digits
_BOND_KINDS = {name.lower().encode(): kind for name, kind in gemmi.ConnectionType.__members__.items()}


def to_gemmi(structure: Structure) -> gemmi.Structure:
    """As one model, whose residues come in the order of `structure.residues`. Coordinates are rounded to 0.001 Å."""
    residues, atoms = structure.residues, iter(_gemmi_atoms(structure))
    sizes = np.bincount(structure.atoms["residue"]).tolist()
    chains: dict[int, gemmi.Chain] = {}
    columns = residues[["chain", "number", "hetero"]].tolist(), _texts(residues["insertion"]), _texts(residues["name"])
    for (index, number, hetero), insertion, name, size in zip(*columns, sizes, strict=True):
        residue = gemmi.Residue()
        residue.name, residue.het_flag = name, "H" if hetero else "A"
        residue.seqid = gemmi.SeqId(number, insertion or " ")
        for atom in islice(atoms, size):
            residue.add_atom(atom)
        if index not in chains:
            chains[index] = gemmi.Chain(str(structure.chain_names[index]))
        chains[index].add_residue(residue)
    whole, model = gemmi.Structure(), gemmi.Model(1)
    for each in chains.values():
        model.add_chain(each)
    whole.add_model(model)
    sites = list(model.all()) if len(structure.bonds) else []
    for number, (pair, kind) in enumerate(structure.bonds.tolist(), 1):
        link = gemmi.Connection()
        link.type, link.asu = _BOND_KINDS.get(kind, gemmi.ConnectionType.Unknown), gemmi.Asu.Same
        link.name = f"{link.type.name.lower()}{number}"
        link.partner1, link.partner2 = (
            gemmi.make_address(sites[at].chain, sites[at].residue, sites[at].atom) for at in pair
        )
        whole.connections.append(link)
    return whole


def format_pdb(structure: gemmi.Structure, remarks: Iterable[str] = ()) -> str:
    """PDB text. Names too long for the format are shortened, in place, and a remark says so."""
    names = [each.name for each in structure[0]]
    if any(len(name) > 1 for name in names):
        structure.shorten_chain_names()
    remarks = [*remarks, *renaming_remarks(names, [each.name for each in structure[0]])]
    structure.shorten_ccd_codes()
    remarks += [f"Residue {old!a} is {new} here." for old, new in structure.shortened_ccd_codes]
    structure.raw_remarks = [f"REMARK  99 {remark}" for remark in remarks]
    structure.setup_entities()
    return structure.make_pdb_string(gemmi.PdbWriteOptions(seqres_records=False, cryst1_record=False))


def pdb_text(model: Model, b_values: Floats | None = None, remarks: Iterable[str] = ()) -> str:
    """A model's own atoms in the order of its rows, with the user's numbering and the names of `chain_letters`.

    b_values: (L,), written on every atom of a residue in place of the model's own B column.
    """
    values = np.clip(np.nan_to_num(model.b_column if b_values is None else b_values), -99.99, 999.99)
    lettered = replace(model, chain_names=chain_letters(model.chain_names))
    text = format_pdb(to_gemmi(Structure.of_model(lettered).with_b(values.astype(float).round(2))), remarks)
    return "\n".join(line.rstrip() for line in text.split("\n"))


def chain_letters(names: tuple[str, ...]) -> tuple[str, ...]:
    """Chain names that PDB format can hold: the user's own, or else its first character, or else a spare letter."""
    free, letters = list(_LETTERS), {}
    for wishes in (names, [name[:1] for name in names]):
        for index, wish in enumerate(wishes):
            if index not in letters and wish in free:
                letters[index] = wish
                free.remove(wish)
    spare = chain(free, cycle(_LETTERS))
    return tuple(letters.get(index) or next(spare) for index in range(len(names)))


def renaming_remarks(old_names: Iterable[str], new_names: Iterable[str]) -> list[str]:
    """A sentence for each chain that is not called what the user's file calls it."""
    pairs = dict.fromkeys(zip(old_names, new_names, strict=True))
    return [f"Chain {old!a} is {new} here." for old, new in pairs if old != new]


def _gemmi_atoms(structure: Structure) -> Iterable[gemmi.Atom]:
    """Yields one object over and over, which a residue copies: gemmi cannot be given the atoms as arrays."""
    atoms, atom = structure.atoms, gemmi.Atom()
    symbols = _texts(atoms["element"])
    elements = {symbol: gemmi.Element(symbol) for symbol in set(symbols)}
    positions = map(gemmi.Position, *structure.xyz.astype(float).round(3).T.tolist())
    labels = _texts(atoms["name"]), map(elements.get, symbols), [code or "\0" for code in _texts(atoms["altloc"])]
    values = atoms["charge"].tolist(), positions, structure.b.tolist(), structure.occupancy.tolist()
    for fields in zip(*labels, *values, strict=True):
        atom.name, atom.element, atom.altloc, atom.charge, atom.pos, atom.b_iso, atom.occ = fields
        yield atom


def _texts(names: Array) -> list[str]:
    """Both formats are ASCII, so any other byte becomes a question mark."""
    codes = np.ascontiguousarray(names).view(np.uint8)
    return np.where(codes < 128, codes, ord("?")).astype(np.uint32).view(f"U{names.itemsize}").tolist()
