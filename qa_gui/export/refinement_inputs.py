"""Advice as other programs read it. All of it refers to MODEL_FILE, whose chain names are single letters or digits."""

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.io import chain_letters, pdb_text, renaming_remarks
from qa_gui.modelling import runs
from qa_gui.refine import LONGEST_LOOP, Action, Advice, Segment
from qa_gui.structure import Model, close_pairs, expected_error, length

MODEL_FILE = "model.pdb"

_TRUSTED, _TRUSTED_SEGMENT = 0.6, 0.7
"""The least expected lDDT-CA of a residue, and of a weak segment."""
_SHORTEST_ISLAND = 4
_RESTRAINT_REACH = 10.0
"""Å."""


def model_text(model: Model, b_values: Floats | None = None) -> str:
    """PDB text, in which a remark gives the user's name for each chain that is called otherwise."""
    letters, chains = chain_letters(model.chain_names), np.unique(model.chain)
    remarks = renaming_remarks([model.chain_names[chain] for chain in chains], [letters[chain] for chain in chains])
    return pdb_text(model, b_values, remarks)


def rosetta_loops(advice: Advice) -> str:
    """In pose numbering, which counts the residues from 1. Rosetta chooses the cut points."""
    return "".join(f"LOOP {segment.start + 1} {segment.stop} 0 0 0\n" for segment in _to_rebuild(advice))


def rosetta_restraints(advice: Advice) -> str:
    """A constraint file that holds the CA distances among trusted residues, each as loosely as it is uncertain."""
    rows = np.flatnonzero(trusted_rows(advice))
    ca, errors = advice.model.ca, expected_error(advice.quality)
    first, second = (rows[part] for part in close_pairs(ca[rows], _RESTRAINT_REACH))
    apart = (second - first >= 3) | (advice.model.chain[first] != advice.model.chain[second])
    first, second = first[apart], second[apart]
    # Neighbours err together, so their distance is better known than either position.
    tolerances = np.maximum(np.hypot(errors[first], errors[second]) / 3, 0.2)
    return "".join(
        f"AtomPair CA {i + 1} CA {j + 1} FLAT_HARMONIC {distance:.2f} 1.00 {tolerance:.2f}\n"
        for i, j, distance, tolerance in zip(first, second, length(ca[first] - ca[second]), tolerances, strict=True)
    )


def modeller_script(advice: Advice) -> str:
    model = advice.model
    ranges = [
        ", ".join(f"{f'{_number(model, row)}:{_chain(model, row)}'!a}" for row in (segment.start, segment.stop - 1))
        for segment in _to_rebuild(advice)
    ]
    selection = "".join(f"            self.residue_range({ends}),\n" for ends in ranges)
    return f"""# Rebuilds the weak segments of {MODEL_FILE}. Run it in this folder.
from modeller import Environ, Selection
from modeller.automodel import LoopModel, refine


class WeakSegments(LoopModel):
    def select_loop_atoms(self):
        return Selection(
{selection}        )


environment = Environ()
environment.io.atom_files_directory = ["."]
job = WeakSegments(environment, inimodel="{MODEL_FILE}", sequence="refined")
job.loop.starting_model, job.loop.ending_model = 1, 10
job.loop.md_level = refine.fast
job.make()
"""


def pymol_selections(advice: Advice) -> str:
    lines = [f"# Open {MODEL_FILE} first. weak_1 is the most urgent segment, and weak is all of them."]
    for number, segment in enumerate(advice.segments, start=1):
        lines.append(f"select weak_{number}, {_pymol_residues(advice.model, segment)}")
    return "\n".join([*lines, f"select weak, {'weak_*' if advice.segments else 'none'}\n"])


def chimerax_selections(advice: Advice) -> str:
    specs = [f"/{_chain(advice.model, s.start)}:{','.join(_residues(advice.model, s))}" for s in advice.segments]
    lines = [f"# Open {MODEL_FILE} first. weak_1 is the most urgent segment, and weak is all of them."]
    lines += [f"name weak_{number} {spec}" for number, spec in enumerate(specs, start=1)]
    return "\n".join([*lines, *([f"name weak {' '.join(specs)}", "select weak"] if specs else []), ""])


def trimmed_model(advice: Advice, kept: Bools) -> str:
    """For molecular replacement: these residues, with B = 8π²/3 times the square of the estimated error."""
    b_values = 8 * np.pi**2 / 3 * expected_error(advice.quality[kept]) ** 2
    return model_text(advice.model.take(kept), b_values) if kept.any() else "END\n"


def trusted_rows(advice: Advice) -> Bools:
    """(L,). In a poor model, the better half has to serve."""
    trusted = np.ones(len(advice.model), bool)
    for segment in advice.segments:
        is_folded = segment.action == Action.MOVE or segment.quality >= _TRUSTED_SEGMENT
        trusted[segment.rows] &= is_folded and not segment.flexible
    trusted &= advice.quality >= min(_TRUSTED, float(np.median(advice.quality)))
    for start, stop in runs(trusted):
        trusted[start:stop] = stop - start >= _SHORTEST_ISLAND
    return trusted


def _to_rebuild(advice: Advice) -> list[Segment]:
    """In chain order. What is flexible has no shape to be given, and a long stretch is no loop."""
    wrong = (segment for segment in advice.segments if segment.action in (Action.REBUILD, Action.GRAFT))
    segments = (segment for segment in wrong if len(segment.rows) <= LONGEST_LOOP)
    return sorted(segments, key=lambda segment: segment.start)


def _pymol_residues(model: Model, segment: Segment) -> str:
    """By number; or by the atoms' order in the file, if the PDB format cannot hold the numbers as PyMOL reads them."""
    if model.number.min() < -999 or model.number.max() > 9999:
        return f"rank {model.present[: segment.start].sum()}-{model.present[: segment.stop].sum() - 1}"
    residues = "+".join(part.replace("-", "\\-", part.startswith("-")) for part in _residues(model, segment))
    return f"chain {_chain(model, segment.start)} and resi {residues}"


def _residues(model: Model, segment: Segment) -> list[str]:
    """One range where the numbers simply count up, and else every residue."""
    numbers = model.number[segment.rows]
    if (
        len(numbers) > 1
        and numbers[0] >= 0
        and (np.diff(numbers) == 1).all()
        and not any(model.insertion[np.isin(model.number, numbers)])
    ):
        return [f"{numbers[0]}-{numbers[-1]}"]
    return [_number(model, row) for row in segment.rows]


def _number(model: Model, row: int) -> str:
    code = str(model.insertion[row])
    return f"{model.number[row]}{code if code.isalpha() else ''}"


def _chain(model: Model, row: int) -> str:
    return chain_letters(model.chain_names)[model.chain[row]]
