"""Geometry that no real protein has: as counts for a table, and as problems that each name their place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.storage import load_parameters
from qa_gui.structure.atom_contacts import CLASH_OVERLAP, find_clashes
from qa_gui.structure.model import LONGEST_CA_STEP, Model
from qa_gui.structure.phi_psi import OUTLIER, REGION_SHARES, Ramachandran, ramachandran
from qa_gui.structure.residues import AMINO_ACIDS, ATOM_NAMES, CA, CB, PRO, RESIDUE_NAMES, SLOTS, C, N
from qa_gui.structure.vectors import cross, dot, length

BOND_TOLERANCE = 0.12
"""Å: about six standard deviations of a bond's length in experimental structures."""
_PEPTIDE_BOND, _BROKEN_PEPTIDE_BOND = 1.33, 2.0
_CA_STEP, _CIS_CA_STEP, _CA_STEP_TOLERANCE = 3.8, 2.9, 0.35
_PLANAR = np.radians(30)
"""How far omega may be from cis or trans before the peptide is twisted (Williams et al. 2018)."""
_MET, _MET_SD, _SELENIUM_BOND = AMINO_ACIDS.index("M"), CB + 2, 1.94
_BRANCHED = np.array([letter in "IT" for letter in AMINO_ACIDS])


@dataclass(frozen=True)
class Check:
    name: str
    """Of its column."""
    title: str
    description: str


CHECKS = (
    Check("chain_breaks", "Chain breaks", "Successive residues that lie too far apart to be joined."),
    Check("clashes", "Clashes", f"Pairs of residues with heavy atoms that overlap by more than {CLASH_OVERLAP} Å."),
    Check(
        "wrong_chirality",
        "Wrong chirality",
        "Centres that mirror what the residue's name says: CA, and CB of Ile and Thr.",
    ),
    Check("bad_bonds", "Bad bond lengths", f"Bonds more than {BOND_TOLERANCE} Å from their usual length."),
    Check("cis_peptides", "Cis peptides", "Omega within 30° of zero. Real before 1 proline in 20, and rare elsewhere."),
    Check("twisted_peptides", "Twisted peptides", "Peptide bonds more than 30° from flat."),
    Check(
        "rama_outliers",
        "Ramachandran outliers",
        f"Residues whose phi and psi lie outside the regions that hold {REGION_SHARES[1]:.1%} of experimental ones.",
    ),
)
"""The gravest first."""


@dataclass(frozen=True)
class GeometryProblem:
    check: Check
    rows: tuple[int, ...]
    """The one or two residues concerned, as rows of the model."""
    sentence: str


@dataclass(frozen=True, eq=False)
class _Findings:
    """What one check found. Sentences are made only on demand, since a table needs just the count."""

    rows: Ints
    """(found, 2); the same row twice where one residue is concerned."""
    sizes: Floats
    """(found,): larger is worse."""
    describe: Callable[[int], str]


def count_problems(model: Model) -> dict[str, float]:
    """The count for each of CHECKS by name; NaN where the model lacks the atoms to tell."""
    return {check.name: np.nan if found is None else len(found.sizes) for check, found in _run(model)}


def check_geometry(model: Model) -> list[GeometryProblem]:
    """Every problem, in the order of CHECKS and then the worst first."""
    return [
        GeometryProblem(check, tuple(dict.fromkeys(found.rows[index].tolist())), found.describe(index))
        for check, found in _run(model)
        if found is not None
        for index in np.argsort(-found.sizes, kind="stable").tolist()
    ]


def residue_label(model: Model, row: int) -> str:
    """As the user knows it: "Ala 12", or "Ala B:12" where there are several chains."""
    chain = f"{model.chain_names[model.chain[row]]}:" if len(model.chain_names) > 1 else ""
    name = dict(model.unusual).get(model.file_index[row]) or RESIDUE_NAMES[model.types[row]].title()
    return f"{name} {chain}{model.number[row]}{model.insertion[row]}"


def _run(model: Model) -> list[tuple[Check, _Findings | None]]:
    breaks, bonds = _joins(model)
    plot = ramachandran(model)
    twists = [_cis(model, plot), _twisted(model, plot), _outliers(model, plot)] if model.has_backbone else [None] * 3
    return list(zip(CHECKS, [breaks, _clashes(model), _chirality(model), bonds, *twists], strict=True))


def _atom_label(model: Model, row: int, slot: int) -> str:
    return f"{ATOM_NAMES[model.types[row]][slot]} of {residue_label(model, row)}"


def _peptide_label(model: Model, row: int) -> str:
    return f"The peptide between {residue_label(model, row - 1)} and {residue_label(model, row)}"


def _joins(model: Model) -> tuple[_Findings, _Findings]:
    """Chain breaks and bad bonds. Where there are no peptide atoms, the CA-CA step stands for the bond."""
    xyz, apart = model.xyz, model.position[1:] - model.position[:-1]
    steps, peptides = length(xyz[1:, CA] - xyz[:-1, CA]), length(xyz[1:, N] - xyz[:-1, C])
    same_chain = model.chain[1:] == model.chain[:-1]
    has_peptide = (apart == 1) & model.present[:-1, C] & model.present[1:, N]
    # A user-defined residue may be of any length.
    has_usual_step = ~has_peptide | (model.handedness[1:] * model.handedness[:-1] != 0)
    too_far = has_usual_step & (steps >= LONGEST_CA_STEP + _CA_STEP * (apart - 1))
    too_far |= has_peptide & (peptides > _BROKEN_PEPTIDE_BOND)
    broken = np.flatnonzero(same_chain & too_far)

    def describe(index: int) -> str:
        row = broken[index]
        ends = f"{residue_label(model, row)} and {residue_label(model, row + 1)}"
        if apart[row] > 1:
            return (
                f"{ends} are {steps[row]:.1f} Å apart, too far for the {apart[row] - 1} missing between them to span."
            )
        if has_peptide[row]:
            return f"The chain is broken between {ends}: C and N are {peptides[row]:.1f} Å apart."
        return f"The chain is broken between {ends}: their CA atoms are {steps[row]:.1f} Å apart."

    cis_proline = (model.types[1:] == PRO) & (steps < _CIS_CA_STEP + _CA_STEP_TOLERANCE)
    usual = np.where(has_peptide, _PEPTIDE_BOND, np.where(cis_proline, _CIS_CA_STEP, _CA_STEP))
    off = np.where(has_peptide, np.abs(peptides - usual) > BOND_TOLERANCE, np.abs(steps - usual) > _CA_STEP_TOLERANCE)
    rows = np.flatnonzero(off & same_chain & (apart == 1) & ~too_far)
    atoms = rows[:, None] * SLOTS + np.where(has_peptide[rows, None], (C, SLOTS + N), (CA, SLOTS + CA))
    return _Findings(broken[:, None] + (0, 1), steps[broken], describe), _bad_bonds(model, atoms, usual[rows])


def _bad_bonds(model: Model, joins: Ints, usual_joins: Floats) -> _Findings:
    """The bad bonds within residues, after the given (n, 2) ones between them. Atoms count as row * SLOTS + slot."""
    table, xyz, present = load_parameters("bonds"), model.xyz.reshape(-1, 3), model.present.ravel()
    usual = table["lengths"][model.types].ravel()
    ends = table["slots"][model.types] + SLOTS * np.arange(len(model))[:, None, None]
    ends = ends.reshape(-1, 2)
    lengths = length(xyz.take(ends[:, 0], axis=0) - xyz.take(ends[:, 1], axis=0))
    bad = np.flatnonzero(np.abs(lengths - usual) > BOND_TOLERANCE)
    bad = bad[present[ends[bad]].all(axis=1) & (model.handedness[ends[bad, 0] // SLOTS] != 0)]
    # Selenomethionine is read as methionine, and selenium's bonds are longer.
    at_sulphur = (model.types[ends[bad, 0] // SLOTS] == _MET) & (ends[bad] % SLOTS == _MET_SD).any(axis=1)
    bad = bad[~at_sulphur | (np.abs(lengths[bad] - _SELENIUM_BOND) > BOND_TOLERANCE)]
    atoms, expected = np.concatenate([joins, ends[bad]]), np.concatenate([usual_joins, usual[bad]])
    found = length(xyz[atoms[:, 0]] - xyz[atoms[:, 1]])

    def describe(index: int) -> str:
        first, second = (_atom_label(model, *divmod(atom, SLOTS)) for atom in atoms[index])
        return f"{first} is {found[index]:.2f} Å from {second}; {expected[index]:.2f} Å is usual."

    return _Findings(atoms // SLOTS, np.abs(found - expected), describe)


def _clashes(model: Model) -> _Findings:
    clashes = find_clashes(model)

    def describe(index: int) -> str:
        (row, other), (slot, other_slot) = clashes.rows[index], clashes.slots[index]
        distance = length(model.xyz[row, slot] - model.xyz[other, other_slot])
        atoms = f"{_atom_label(model, row, slot)} and {_atom_label(model, other, other_slot)}"
        return f"{atoms} clash: they are only {distance:.1f} Å apart."

    return _Findings(clashes.rows, clashes.depths, describe)


def _chirality(model: Model) -> _Findings | None:
    present, xyz = model.present, model.xyz
    has_centre = present[:, N] & present[:, C] & present[:, CB]
    if not has_centre.any():
        return None
    # In this order, the three neighbours of a natural centre span a positive volume.
    alpha = np.flatnonzero(has_centre)
    beta = np.flatnonzero(_BRANCHED[model.types] & present[:, CB] & present[:, CB + 1] & present[:, CB + 2])
    arms = np.concatenate(
        [(xyz[:, [N, C, CB]] - xyz[:, CA, None])[alpha], xyz[beta[:, None], [CA, CB + 1, CB + 2]] - xyz[beta, CB, None]]
    )
    centres = np.concatenate([alpha, beta])
    volumes = dot(arms[:, 0], cross(arms[:, 1], arms[:, 2])) * model.handedness[centres]
    wrong = np.flatnonzero(volumes < 0)
    rows = centres[wrong]

    def describe(index: int) -> str:
        label = residue_label(model, rows[index])
        if wrong[index] < len(alpha):
            built = "a D" if model.handedness[rows[index]] > 0 else "an L"
            return f"{label} is mirrored at CA, which makes it {built} amino acid."
        return f"The side chain of {label} is mirrored at CB."

    return _Findings(rows[:, None] + (0, 0), -volumes[wrong], describe)


def _cis(model: Model, plot: Ramachandran) -> _Findings:
    rows = np.flatnonzero((np.abs(plot.torsions[:, 2]) < _PLANAR) & (model.handedness != 0))
    rare = model.types[rows] != PRO

    def describe(index: int) -> str:
        verdict = "which is very rare except before proline" if rare[index] else "as 1 in 20 are before proline"
        return f"{_peptide_label(model, rows[index])} is cis, {verdict}."

    return _Findings(rows[:, None] + (-1, 0), rare.astype(float), describe)


def _twisted(model: Model, plot: Ramachandran) -> _Findings:
    twists = np.pi / 2 - np.abs(np.abs(plot.torsions[:, 2]) - np.pi / 2)
    rows = np.flatnonzero(twists > _PLANAR)

    def describe(index: int) -> str:
        return f"{_peptide_label(model, rows[index])} is twisted {np.degrees(twists[rows[index]]):.0f}° from flat."

    return _Findings(rows[:, None] + (-1, 0), twists[rows], describe)


def _outliers(model: Model, plot: Ramachandran) -> _Findings:
    rows = np.flatnonzero(plot.regions == OUTLIER)

    def describe(index: int) -> str:
        phi, psi = np.degrees(plot.torsions[rows[index], :2])
        return f"{residue_label(model, rows[index])} is a Ramachandran outlier (phi {phi:.0f}°, psi {psi:.0f}°)."

    return _Findings(rows[:, None] + (0, 0), -plot.log_density[rows], describe)
