"""Small pools for the tests of assessing, exporting and the command line."""

import csv
import json
import shutil
from functools import cache
from pathlib import Path

import gemmi
import numpy as np
from scipy.spatial.transform import Rotation

from qa_gui.pipeline.run import assess
from qa_gui.pipeline.settings import Settings
from qa_gui.scores.registry import shipped_steps
from qa_gui.scores.steps import ScoreValue
from qa_gui.storage.resources import resource_path

FIXTURES = Path(__file__).parent / "fixtures"
NATIVE = resource_path("demo", "native.pdb")
MODELS = [resource_path("demo", "models", f"model_{number:02}.pdb.gz") for number in (1, 6, 12, 19, 20, 23)]
OFFLINE = Settings(priors="builtin", cache=False, jobs=1)


@cache
def demo():
    return assess(MODELS, OFFLINE)


def copy_models(folder, models=MODELS):
    folder.mkdir(parents=True, exist_ok=True)
    for path in models:
        shutil.copy(path, folder)
    return folder


def write_dimers(folder):
    """A homodimer with sulfate ions, as ColabFold names it and with a PAE; and two with chain B pulled away."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, shift in enumerate((0, 3, 60), 1):
        structure = gemmi.read_structure(str(FIXTURES / "1a7g_dimer.pdb"))
        centres = [np.mean([atom.pos.tolist() for residue in chain for atom in residue], 0) for chain in structure[0]]
        away = (centres[1] - centres[0]) / np.linalg.norm(centres[1] - centres[0])
        for residue in structure[0]["B"]:
            for atom in residue:
                atom.pos += gemmi.Position(*away * shift)
        tail = f"rank_00{number}_alphafold2_multimer_v3_model_{number}_seed_000"
        structure.write_pdb(str(folder / f"dimer_unrelaxed_{tail}.pdb"))
        count = sum(1 if residue.het_flag == "A" else len(residue) for chain in structure[0] for residue in chain)
        scores = {"pae": np.full((count, count), min(2 + shift, 30)).tolist(), "ptm": 0.8, "iptm": 0.9 - shift / 100}
        (folder / f"dimer_scores_{tail}.json").write_text(json.dumps(scores))
    return folder


def write_trimer(folder):
    """The homodimer, with a third copy, C, that touches both of its chains."""
    structure = gemmi.read_structure(str(FIXTURES / "1a7g_dimer.pdb"))
    structure.remove_ligands_and_waters()
    third = structure[0]["A"].clone()
    third.name = "C"
    for residue in third:
        for atom in residue:
            atom.pos += gemmi.Position(-24, 13, -8)
    structure[0].add_chain(third)
    structure.write_pdb(str(folder / "trimer.pdb"))
    return folder / "trimer.pdb"


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def assert_same_scores(found, expected, order=None, skip=(), tolerance=2e-3):
    """Every numeric column and track of `expected`, whose models are those of `found` in this order."""
    order = np.arange(len(expected)) if order is None else order
    for column in expected.columns:
        if column.digits is not None and column.name not in skip:
            values = expected.values[column.name]
            margin = tolerance * max(1, np.nanmax(np.abs(values), initial=0))
            np.testing.assert_allclose(found.values[column.name][order], values, 0, margin, err_msg=column.name)
    for track in expected.tracks:
        if track.name not in skip:
            values = expected.local[track.name]
            margin = 20 * tolerance * np.nanmax(np.abs(values), initial=1)
            close = np.isclose(found.local[track.name][order], values, 0, 0 if track.discrete else margin, True)
            assert close.mean() >= 1 - 10 * tolerance, track.name


def score_of(name, subject):
    """One step's total and per-residue values for one model, or None where it has none."""
    output = shipped_steps()[name].compute(subject)
    return ScoreValue(output.values[name], next(iter(output.local.values()))) if output.local else None


def write_two_domains(folder, turns, pae=None):
    """One chain of two folds, 82 and 70 residues, the second turned by each of these angles about the joint.

    pae: the error between the folds. Given that, the files are named as ColabFold's.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for number, degrees in enumerate(turns, 1):
        structure, second = (gemmi.read_structure(str(FIXTURES / name)) for name in ("1a7g.pdb", "1a8o.pdb"))
        structure.remove_ligands_and_waters()
        chain = structure[0][0]
        one, other = (np.array([each["CA"][0].pos.tolist() for each in part[0][0]]) for part in (structure, second))
        outward = (one[-1] - one.mean(axis=0)) / np.linalg.norm(one[-1] - one.mean(axis=0))
        turn = Rotation.from_rotvec(degrees * outward, degrees=True)
        turn *= Rotation.align_vectors(outward, other.mean(axis=0) - other[0])[0]
        for residue in second[0][0]:
            for atom in residue:
                atom.pos = gemmi.Position(*one[-1] + 3.8 * outward + turn.apply(atom.pos.tolist() - other[0]))
            chain.add_residue(residue)
        for place, residue in enumerate(chain, 1):
            residue.seqid, residue.het_flag = gemmi.SeqId(place, " "), "A"
            for atom in residue:
                atom.b_iso = 95 - place % 30
        tail = f"rank_00{number}_alphafold2_ptm_model_{number}_seed_000"
        structure.write_pdb(str(folder / (f"two_unrelaxed_{tail}.pdb" if pae else f"turned_{number}.pdb")))
        if pae:
            fold = np.arange(len(chain)) >= 82
            errors = np.where(fold == fold[:, None], 2, pae).tolist()
            (folder / f"two_scores_{tail}.json").write_text(json.dumps({"pae": errors, "ptm": 0.6}))
    return folder
