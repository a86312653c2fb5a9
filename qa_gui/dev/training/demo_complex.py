"""Generates the demo complex from its native, with confidences that are simulated from each model's true errors."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from qa_gui.arrays import Bools, Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.demo import demo_folder
from qa_gui.io import pdb_text, read_model
from qa_gui.modelling import Templates, damaged_model, pack_side_chains, relax
from qa_gui.progress import Progress
from qa_gui.storage import atomic_file, resource_path
from qa_gui.structure import Model, Transform, fit_onto, lddt, length, superpose

_RIGHT_POSE_DAMAGE = (0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.45)
_WRONG_POSE_DAMAGE = (0.03, 0.05, 0.1, 0.15, 0.3)
"""The first of these is given the confidence of a right pose."""
_POSES = 60
_NEAREST, _CONTACT = 2.8, 5.0
"""Å between two chains' atoms."""
_FRAME = 6
"""Residues on either side, on which a model is aligned for a row of its PAE."""
_LARGEST_PAE = 31
_REMARK = "GENERATED FOR TEACHING, NOT PREDICTED. THE PLDDT IN THE B COLUMN IS SIMULATED."


def fit(workspace: Workspace, progress: Progress) -> None:
    generate(demo_folder() / "complex" / "models", progress)


def generate(folder: Path, progress: Progress) -> None:
    native, rng = read_model(resource_path("demo", "complex", "native.pdb")), np.random.default_rng(1)
    templates = Templates([read_model(resource_path("demo", "native.pdb")), native.take(native.chain == 0)])
    damages = (*_RIGHT_POSE_DAMAGE, *_WRONG_POSE_DAMAGE)
    for done, (damage, number) in enumerate(zip(damages, 1 + rng.permutation(len(damages)), strict=True)):
        progress("Generating the demo complex", done, len(damages))
        right = _with_damaged_chains(native, templates, rng, damage)
        model = right if done < len(_RIGHT_POSE_DAMAGE) else _misdocked(right, rng)
        model = relax(pack_side_chains(relax(model, hold=0.3)), hold=0.3)
        pae = _simulated_pae(right if done == len(_RIGHT_POSE_DAMAGE) else model, native, rng)
        between = native.chain != native.chain[:, None]
        scores = {"ptm": _tm_score(pae, np.ones_like(between)), "iptm": _tm_score(pae, between), "pae": pae.tolist()}
        texts = {
            ".pdb": pdb_text(model, _simulated_plddt(model, native, rng), [_REMARK]),
            "_scores.json": json.dumps(scores),
        }
        for ending, text in texts.items():
            with atomic_file(folder / f"simulated_{number:02}{ending}.gz") as file:
                file.write(gzip.compress(text.encode(), mtime=0))


def _with_damaged_chains(native: Model, templates: Templates, rng: Generator, damage: float) -> Model:
    chains = [native.take(native.chain == number) for number in range(2)]
    damaged = [damaged_model(chain, templates, rng, damage) for chain in chains]
    placed = [fit_onto(model, chain).move(model) for model, chain in zip(damaged, chains, strict=True)]
    xyz, present = (np.concatenate([getattr(model, name) for model in placed]) for name in ("xyz", "present"))
    return replace(native, xyz=xyz, present=present)


def _misdocked(model: Model, rng: Generator) -> Model:
    """The second chain is turned at random and slid into contact. The pose with most contacts looks most real."""
    first, second = (model.take(model.chain == number) for number in range(2))
    tree, atoms = KDTree(first.xyz[first.present]), second.xyz[second.present]
    poses = []
    for turn in Rotation.random(_POSES, rng=rng).as_matrix():
        shifts = first.ca.mean(axis=0) - turn @ second.ca.mean(axis=0) + np.arange(45, 0, -0.5)[:, None] * turn[0]
        for shift in shifts:
            distances = tree.query(Transform(turn, shift).apply(atoms), distance_upper_bound=_CONTACT)[0]
            if np.count_nonzero(distances < _NEAREST) > len(second) / 4:
                break
            poses.append((np.isfinite(distances).sum(), Transform(turn, shift)))
    moved = max(poses, key=lambda pose: pose[0])[1].move(second)
    return replace(model, xyz=np.concatenate([first.xyz, moved.xyz]))


def _simulated_plddt(model: Model, native: Model, rng: Generator) -> Floats:
    """(L,), 0 to 100: each chain's true lDDT-CA by itself, blurred and with noise."""
    chains = [model.chain == number for number in range(2)]
    true = [lddt(model.take(rows), native.take(rows)).residue_shares.mean(axis=1) for rows in chains]
    noisy = [gaussian_filter(each + rng.normal(0, 0.08, len(each)), 1.5) for each in true]
    return np.clip(100 * np.concatenate(noisy), 20, 98)


def _simulated_pae(model: Model, native: Model, rng: Generator) -> Floats:
    """(L, L), whole Å: the true error when the model is aligned around a row's residue, blurred and with noise."""
    rows, errors = np.arange(len(model)), []
    for row in rows:
        near = (np.abs(rows - row) <= _FRAME) & (model.chain == model.chain[row])
        errors.append(length(superpose(model.ca[near], native.ca[near]).apply(model.ca) - native.ca))
    noise = np.exp(gaussian_filter(rng.normal(0, 1.5, (len(rows), len(rows))), 3))
    return np.clip(0.8 + 0.8 * np.array(errors) * noise, 1, _LARGEST_PAE).round().astype(int)


def _tm_score(pae: Floats, counted: Bools) -> float:
    """As AlphaFold works out pTM and ipTM (Jumper et al. 2021), over these (L, L) pairs."""
    terms = 1 / (1 + (pae / (1.24 * (len(pae) - 15) ** (1 / 3) - 1.8)) ** 2)
    return round(float(np.mean(terms, axis=1, where=counted).max()), 2)
