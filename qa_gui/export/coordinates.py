"""The user's own atoms, with local quality in the B column."""

import numpy as np

from qa_gui.export.request import Request
from qa_gui.io import format_pdb, to_gemmi
from qa_gui.matching import match_chains
from qa_gui.pipeline import Assessment, version
from qa_gui.storage import write_text
from qa_gui.structure import Structure, fit_onto

B_SCALE = 100
"""The B column is on the scale of pLDDT, which is what viewers' colour schemes expect."""


def coloured_atoms(assessment: Assessment, index: int, track: str) -> Structure:
    """Every atom of a scored residue carries the track's value. Other atoms keep their own B."""
    values = np.nan_to_num(assessment.residue_values(track, index)) * B_SCALE
    return assessment.entries[index].structure.with_b(values.astype(float).round(2))


def superposed_pdb(request: Request, index: int) -> str:
    """`coloured_atoms` as PDB text, moved onto the first of the request's models."""
    request.progress("Superposing the models", request.models.index(index), len(request.models))
    entries = request.assessment.entries
    atoms = coloured_atoms(request.assessment, index, request.estimate)
    if viewed := request.viewed(index):
        atoms = atoms.moved(viewed.move)
    elif index != request.models[0]:
        first = entries[request.models[0]].model
        atoms = atoms.moved(fit_onto(match_chains(entries[index].model, first, request.assessment.target), first))
    return format_pdb(to_gemmi(atoms))


def write_pdb(request: Request) -> None:
    index, track = request.models[0], request.estimate
    structure = to_gemmi(coloured_atoms(request.assessment, index, track))
    meaning = request.assessment.track(track).description
    remarks = [f"DecoyLens {version()}. The B column of amino acids is {track} x {B_SCALE}:", meaning]
    write_text(request.path, format_pdb(structure, remarks))
