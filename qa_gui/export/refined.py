"""The folder that `refine` writes: the new model, and what was done where."""

from pathlib import Path
from textwrap import wrap

import gemmi
import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.export.cells import Cell, write_csv
from qa_gui.export.refinement import span_cells
from qa_gui.export.selection import refuse_input
from qa_gui.io import format_pdb, provenance_remark, to_gemmi
from qa_gui.pipeline import version
from qa_gui.refine import FAULT_TITLES, Refinement, local_changes
from qa_gui.storage import replacing_files, write_text
from qa_gui.structure import Structure

_CHANGES, _MODELS = "changes.csv", ("refined.pdb", "refined.cif")
_COMPARED = ("quality", *FAULT_TITLES)
_HEADER = (
    *("chain", "start", "end", "change", "shift", "expected_gain"),
    *(f"{name}_{when}" for name in _COMPARED for when in ("before", "after")),
)
_REMARK_WIDTH = 69


def export_refinement(refinement: Refinement, folder: Path) -> tuple[Path, Path]:
    """Write refined.pdb, or refined.cif where PDB format cannot hold the model, and changes.csv. Returns both paths."""
    structure, remarks = refinement.after.structure, _remarks(refinement)
    if _fits_pdb(structure):
        name, text = _MODELS[0], format_pdb(to_gemmi(structure), remarks)
    else:
        name, text = _MODELS[1], _cif_text(structure, remarks)
    earlier = [each for each in _MODELS if (folder / _CHANGES).exists()]
    for each in (name, _CHANGES, *earlier):
        refuse_input(refinement.assessment, folder / each)
    with replacing_files(folder, lambda: earlier, record=_CHANGES) as draft:
        write_text(draft / name, text)
        write_csv(draft / _CHANGES, _HEADER, _rows(refinement))
    return folder / name, folder / _CHANGES


def _remarks(refinement: Refinement) -> list[str]:
    """By the first two, a later run knows that the model is made of others."""
    sentences = [
        f"REFINED BY DECOYLENS {version()}",
        provenance_remark(refinement.before.name, refinement.after.expected_gain),
        "It has that model's B column.",
        refinement.summary.replace("Å", "A").encode("ascii", "backslashreplace").decode(),
        *(f"Guided by {name!a}." for name in refinement.repair.donors),
    ]
    return [line for sentence in sentences for line in wrap(sentence, _REMARK_WIDTH)]


def _fits_pdb(structure: Structure) -> bool:
    residues = structure.residues
    widths = [(structure.chain_names, 1), (residues["name"], 3), (structure.atoms["name"], 4)]
    return bool(
        all(np.strings.str_len(names).max() <= width for names, width in widths)
        and len(structure.atoms) + len(structure.chain_names) < 100_000
        and -1000
        < min(residues["number"].min(), structure.xyz.min())
        <= max(residues["number"].max(), structure.xyz.max())
        < 10_000
    )


def _cif_text(structure: Structure, remarks: list[str]) -> str:
    whole = to_gemmi(structure)
    whole.name = "refined"
    whole.setup_entities()
    whole.assign_label_seq_id(force=True)
    document = whole.make_mmcif_document(gemmi.MmcifOutputGroups(True, cell=False, symmetry=False, auth_all=True))
    block = document.sole_block()
    block.set_mmcif_category(
        "_database_PDB_remark", {"id": ["99"], "text": ["\n".join(f" {line}" for line in remarks)]}
    )
    block.move_item(block.get_index("_database_PDB_remark.id"), 1)
    return document.as_string()


def _rows(refinement: Refinement) -> list[list[Cell]]:
    """The whole model, and then each stretch."""
    everything = _figures(refinement, np.arange(len(refinement.assessment.target)))
    everything[1] = round(refinement.expected_gain, 4)
    return [
        [None, None, None, refinement.summary, *everything],
        *(
            [*span_cells(change.model, change.start, change.stop), change.kind, *_figures(refinement, change.positions)]
            for change in local_changes(refinement)
        ),
    ]


def _figures(refinement: Refinement, positions: Ints) -> list[Cell]:
    assessment, gains = refinement.assessment, refinement.repair.residue_gains
    models, own = (refinement.before.model, refinement.after.model), np.isin(refinement.after.model.position, positions)
    quality = assessment.local[str(assessment.main_track)][[refinement.repair.parent, refinement.index]][:, positions]
    counts = [
        int(np.isin(model.position[getattr(faults, name)], positions).any(axis=1).sum())
        for name in FAULT_TITLES
        for model, faults in zip(models, refinement.faults, strict=True)
    ]
    return [
        _mean(refinement.shifts[own], 2),
        None if gains is None else _mean(gains[own], 4),
        *(_mean(each, 4) for each in quality),
        *counts,
    ]


def _mean(values: Floats, digits: int) -> float | None:
    known = values[~np.isnan(values)]
    return round(float(known.mean()), digits) if len(known) else None
