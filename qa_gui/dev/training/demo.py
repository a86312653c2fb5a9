"""Generates the demo pool from its native."""

import gzip
from pathlib import Path

import numpy as np
from numpy.random import Generator

from qa_gui.dev.training.data import Workspace
from qa_gui.io import pdb_text, read_model
from qa_gui.modelling import Templates, damaged_model, wrong_fold
from qa_gui.progress import Progress
from qa_gui.storage import atomic_file, parameter_folder, resource_path
from qa_gui.structure import COIL, Model, assign_secondary, compare

_WANTED_GDT = np.concatenate([np.linspace(0.93, 0.70, 15), np.linspace(0.68, 0.36, 17)])
_WRONG_FOLD_FAMILIES = (5, 1, 1, 1)
_WRONG_GDT = 0.3
_CANDIDATES = 300


def fit(workspace: Workspace, progress: Progress) -> None:
    native, rng = read_model(resource_path("demo", "native.pdb")), np.random.default_rng(0)
    chains = [chain for chain in workspace.natives() if chain.residues < 2 * len(native) and not chain.breaks]
    templates = Templates(chain.read() for chain in chains[:300])
    candidates = []
    for done in range(_CANDIDATES):
        progress("Generating the demo's models", done, _CANDIDATES)
        candidates.append(damaged_model(native, templates, rng, rng.uniform(0.15, 1)))
    gdt = np.array([compare(model, native).gdt_ts for model in candidates])
    # Of the candidates near a wanted accuracy, the most regular looks most like a predictor's.
    disorder = np.array([_coil(model) for model in candidates])
    models = []
    for wanted in _WANTED_GDT:
        index = np.argmin(np.abs(gdt - wanted) + 0.25 * disorder)
        models.append(candidates[index])
        gdt[index] = np.inf
    for family, size in enumerate(_WRONG_FOLD_FAMILIES):
        fold = _regular_wrong_fold(native, Templates(templates.models[family :: len(_WRONG_FOLD_FAMILIES)]), rng)
        models += [damaged_model(fold, templates, rng, 0.12) for _ in range(size)]

    folder = demo_folder() / "models"
    for number, index in enumerate(rng.permutation(len(models)), start=1):
        with atomic_file(folder / f"model_{number:02d}.pdb.gz") as file:
            file.write(gzip.compress(pdb_text(models[index]).encode(), mtime=0))


def demo_folder() -> Path:
    """Like the parameters, the shipped pools are replaced only when no other folder has been named for them."""
    shipped = parameter_folder() == resource_path("parameters")
    return (resource_path() if shipped else parameter_folder()) / "demo"


def _regular_wrong_fold(native: Model, templates: Templates, rng: Generator) -> Model:
    folds = [wrong_fold(native, templates, rng) for _ in range(5)]
    return min(folds, key=lambda fold: (compare(fold, native).gdt_ts > _WRONG_GDT, _coil(fold)))


def _coil(model: Model) -> float:
    return float(np.mean(assign_secondary(model).states == COIL))
