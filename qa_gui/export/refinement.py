"""The folder that `advise` writes: the table of segments, the hybrid, and inputs for the programs that refine."""

from pathlib import Path

import gemmi

from qa_gui.export import refinement_inputs as inputs
from qa_gui.export.cells import Cell, write_csv
from qa_gui.export.selection import refuse_input
from qa_gui.io import Entry, format_pdb, to_gemmi
from qa_gui.pipeline import Assessment
from qa_gui.refine import Advice, Segment, span_label
from qa_gui.storage import replacing_files, write_text
from qa_gui.structure import Model, Structure

_HEADER = ("chain", "start", "end", "quality", "reasons", "action", "donor", "expected_gain")


def export_advice(assessment: Assessment, advice: Advice, folder: Path, graft: bool = False) -> list[Path]:
    """Write segments.csv, the refinement inputs and, if asked, grafted.pdb. Nothing is written over an input."""
    texts = {
        inputs.MODEL_FILE: inputs.model_text(advice.model),
        "rosetta.loops": inputs.rosetta_loops(advice),
        "restraints.cst": inputs.rosetta_restraints(advice),
        "modeller_loops.py": inputs.modeller_script(advice),
        "segments.pml": inputs.pymol_selections(advice),
        "segments.cxc": inputs.chimerax_selections(advice),
        "trimmed.pdb": inputs.trimmed_model(advice),
    }
    if graft:
        texts["grafted.pdb"] = _grafted_text(assessment.entries[advice.index], advice)
    paths = [folder / name for name in ("segments.csv", *texts)]
    for path in paths:
        refuse_input(assessment, path)
    with replacing_files(folder, record="segments.cxc") as draft:
        write_csv(draft / "segments.csv", _HEADER, [_row(advice.model, segment) for segment in advice.segments])
        for name, text in texts.items():
            write_text(draft / name, text)
    return paths


def _row(model: Model, segment: Segment) -> list[Cell]:
    graft = segment.graft
    return [
        model.chain_names[model.chain[segment.start]],
        _residue_number(model, segment.start),
        _residue_number(model, segment.stop - 1),
        round(segment.quality, 4),
        " ".join(segment.reasons),
        segment.action.value,
        graft.donor.name if graft else None,
        round(graft.expected_gain, 4) if graft else None,
    ]


def _residue_number(model: Model, row: int) -> Cell:
    return f"{model.number[row]}{model.insertion[row]}" if model.insertion[row] else int(model.number[row])


def _grafted_text(entry: Entry, advice: Advice) -> str:
    """The user's file, ligands and all, in which only the residues that grafting moved are replaced."""
    atoms = entry.structure
    structure = to_gemmi(atoms)
    if (hybrid := advice.hybrid) is not None:
        moved = (hybrid.xyz != advice.model.xyz).any(axis=(1, 2))
        grafted = _residues(to_gemmi(Structure.of_model(hybrid)))
        for residue, row in zip(_residues(structure), atoms.row.tolist(), strict=True):
            if row >= 0 and moved[row]:
                del residue[:]
                residue.name, residue.het_flag = grafted[row].name, "A"
                for atom in grafted[row]:
                    residue.add_atom(atom)
    spans = [span_label(advice.model, graft.donor.start, graft.donor.stop) for graft in advice.grafts]
    return format_pdb(structure, [f"DecoyLens grafted {span!a}." for span in spans])


def _residues(structure: gemmi.Structure) -> list[gemmi.Residue]:
    return [residue for chain in structure[0] for residue in chain]
