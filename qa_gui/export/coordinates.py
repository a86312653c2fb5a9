"""The user's own atoms, with local quality in the B column."""

from collections.abc import Iterable
from dataclasses import replace

import gemmi
import numpy as np

from qa_gui.errors import InputError
from qa_gui.export.request import Request
from qa_gui.io import Entry, UserAtoms, user_atoms
from qa_gui.pipeline import Assessment, version
from qa_gui.storage import write_text
from qa_gui.structure import fit_onto

B_SCALE = 100
"""The B column is on the scale of pLDDT, which is what viewers' colour schemes expect."""


def coloured_atoms(assessment: Assessment, index: int, track: str) -> UserAtoms:
    """Every atom of a scored residue carries the track's value. Other atoms keep their own B."""
    atoms = own_atoms(assessment.entries[index])
    values = np.nan_to_num(assessment.residue_values(track, index)) * B_SCALE
    residues = (residue for chain in atoms.structure[0] for residue in chain)
    for residue, row in zip(residues, atoms.rows.tolist(), strict=True):
        if row >= 0:
            for atom in residue:
                atom.b_iso = round(float(values[row]), 2)
                atom.aniso = gemmi.SMat33f(0, 0, 0, 0, 0, 0)
    return atoms


def superposed_pdb(request: Request, index: int) -> str:
    """`coloured_atoms` as PDB text, moved onto the first of the request's models."""
    request.progress("Superposing the models", request.models.index(index), len(request.models))
    entries = request.assessment.entries
    atoms = coloured_atoms(request.assessment, index, request.estimate)
    if index != request.models[0]:
        fit = fit_onto(entries[index].model, entries[request.models[0]].model)
        motion = gemmi.Transform(gemmi.Mat33(fit.rotation.tolist()), gemmi.Vec3(*fit.shift.tolist()))
        atoms.structure[0].transform_pos_and_adp(motion)
    return pdb_format(atoms.structure, [])


def write_pdb(request: Request) -> None:
    index, track = request.models[0], request.estimate
    structure = coloured_atoms(request.assessment, index, track).structure
    meaning = request.assessment.track(track).description
    remarks = [f"DecoyLens {version()}. The B column of amino acids is {track} x {B_SCALE}:", meaning]
    write_text(request.path, pdb_format(structure, remarks))


def pdb_format(structure: gemmi.Structure, remarks: list[str]) -> str:
    """Names too long for the format are shortened, and a remark says so."""
    names = [chain.name for chain in structure[0]]
    if any(len(name) > 1 for name in names):
        structure.shorten_chain_names()
    remarks = [*remarks, *renaming_remarks(zip(names, (chain.name for chain in structure[0]), strict=True))]
    structure.shorten_ccd_codes()
    remarks += [f"Residue {old!a} is {new} here." for old, new in structure.shortened_ccd_codes]
    structure.raw_remarks = remark_lines(remarks)
    structure.setup_entities()
    return structure.make_pdb_string(gemmi.PdbWriteOptions(seqres_records=False, cryst1_record=False))


def renaming_remarks(chains: Iterable[tuple[str, str]]) -> list[str]:
    """chains: each one's name in the user's file and in ours."""
    return [f"Chain {old!a} is {new} here." for old, new in dict.fromkeys(chains) if old != new]


def remark_lines(remarks: Iterable[str]) -> list[str]:
    return [f"REMARK  99 {remark}" for remark in remarks]


def own_atoms(entry: Entry) -> UserAtoms:
    """A file that has gone is missed only if it held more than the model does."""
    try:
        return user_atoms(entry)
    except InputError as error:
        if entry.other_atoms:
            raise InputError(f"{error}, so its ligands and other atoms cannot be exported.") from error
    return user_atoms(replace(entry, origin=None))
