"""The folder that `advise` writes: the table of segments, the hybrid, and inputs for the programs that refine."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from qa_gui.export import refinement_inputs as inputs
from qa_gui.export.cells import Cell, write_csv
from qa_gui.export.selection import refuse_input
from qa_gui.io import Entry, format_pdb, to_gemmi
from qa_gui.pipeline import Assessment
from qa_gui.refine import Advice, Segment, domains_of, grafted, rows_label, span_label
from qa_gui.storage import replacing_files, write_text
from qa_gui.structure import SMALLEST_DOMAIN, Model

_HEADER = ("chain", "start", "end", "quality", "reasons", "action", "donor", "expected_gain")
_DOMAINS, _DOMAINS_HEADER = "trimmed_domains.csv", ("file", "residues", "count", "quality")


def export_advice(assessment: Assessment, advice: Advice, folder: Path, graft: bool = False) -> list[Path]:
    """Write segments.csv, the refinement inputs and, if asked, grafted.pdb. Nothing is written over an input."""
    texts = {
        inputs.MODEL_FILE: inputs.model_text(advice.model),
        "rosetta.loops": inputs.rosetta_loops(advice),
        "restraints.cst": inputs.rosetta_restraints(advice),
        "modeller_loops.py": inputs.modeller_script(advice),
        "segments.pml": inputs.pymol_selections(advice),
        "segments.cxc": inputs.chimerax_selections(advice),
    }
    if graft:
        texts["grafted.pdb"] = _grafted_text(assessment.entries[advice.index], advice)
    rows = [_row(advice.model, segment) for segment in advice.segments]
    return _write_with_trimmed(assessment, advice, folder, texts, {"segments.csv": (_HEADER, rows)})


def export_trimmed(assessment: Assessment, advice: Advice, folder: Path) -> list[Path]:
    """Write the search models for molecular replacement: the trusted residues, together and domain by domain."""
    return _write_with_trimmed(assessment, advice, folder, {}, {})


def _write_with_trimmed(
    assessment: Assessment,
    advice: Advice,
    folder: Path,
    texts: Mapping[str, str],
    tables: Mapping[str, tuple[tuple[str, ...], list[list[Cell]]]],
) -> list[Path]:
    trusted, domains = inputs.trusted_rows(advice), domains_of(assessment.entries[advice.index])
    parts = [trusted & (domains == domain) for domain in range(domains.max() + 1)]
    searched = {"trimmed.pdb": trusted} | {
        f"trimmed_domain_{number}.pdb": part for number, part in enumerate(parts, 1) if part.sum() >= SMALLEST_DOMAIN
    }
    rows: list[list[Cell]] = [
        [
            name,
            rows_label(advice.model, np.flatnonzero(part)),
            int(part.sum()),
            round(float(advice.quality[part].mean()), 4),
        ]
        for name, part in searched.items()
        if part.any()
    ]
    texts = {**texts, **{name: inputs.trimmed_model(advice, part) for name, part in searched.items()}}
    tables = {**tables, _DOMAINS: (_DOMAINS_HEADER, rows)}
    earlier = [path.name for path in folder.glob("trimmed_domain_*.pdb") if (folder / _DOMAINS).exists()]
    for name in (*tables, *texts, *earlier):
        refuse_input(assessment, folder / name)
    with replacing_files(folder, lambda: earlier, record="segments.cxc") as draft:
        for name, (header, rows) in tables.items():
            write_csv(draft / name, header, rows)
        for name, text in texts.items():
            write_text(draft / name, text)
    return [folder / name for name in (*tables, *texts)]


def span_cells(model: Model, start: int, stop: int) -> list[Cell]:
    """The chain, and the first and last residue, as the model's file has them."""
    return [model.chain_names[model.chain[start]], _residue_number(model, start), _residue_number(model, stop - 1)]


def _row(model: Model, segment: Segment) -> list[Cell]:
    graft = segment.graft
    return [
        *span_cells(model, segment.start, segment.stop),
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
    structure = (grafted(advice).as_entry(entry) if advice.hybrid else entry).structure
    spans = [span_label(advice.model, graft.donor.start, graft.donor.stop) for graft in advice.grafts]
    return format_pdb(to_gemmi(structure), [f"DecoyLens grafted {span!a}." for span in spans])
