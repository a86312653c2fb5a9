"""Fitting what stands in for a model's missing atoms: peptide planes, side-chain centres and their accessibility."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.storage import save_parameters
from qa_gui.structure import (
    AMINO_ACIDS,
    CA,
    CB,
    HAS_SLOT,
    LARGEST_AREA,
    SLOTS,
    C,
    Model,
    O,
    accessible_areas,
    relative_accessibility,
    residue_frames,
    trace_peptides,
    unit,
)

_CHAINS = 400
"""A few hundred numbers are fitted, so more chains change nothing."""
_RIDGE = 0.1


def fit(workspace: Workspace, progress: Progress) -> None:
    natives = [native for native in workspace.natives() if not native.held_out]
    models: list[Model] = []
    for native in natives[:: max(1, len(natives) // _CHAINS)]:
        progress("Fitting stand-ins for missing atoms", len(models), _CHAINS)
        model = native.read()
        models.append(model.take((model.present == HAS_SLOT[model.types]).all(axis=1)))
    models = [model for model in models if len(model) > 3]
    save_parameters("backbone", {"carbonyl": _carbonyl_weights(models), "side_chain": _side_chain_centres(models)})
    save_parameters("accessibility", {"correction": _accessibility_correction(models)})


def _carbonyl_weights(models: list[Model]) -> Floats:
    """(features, 2): from the trace's angles to the direction of C=O about the CA-CA step."""
    inputs, directions = [], []
    for model in models:
        axes, features = trace_peptides(model)
        inner = model.linked & np.roll(model.linked, -1) & np.roll(model.linked, -2)
        inputs.append(features[inner])
        directions.append(np.einsum("lij,lj->li", axes[:, 1:], unit(model.xyz[:, O] - model.xyz[:, C]))[inner])
    x, y = np.concatenate(inputs, dtype=float), np.concatenate(directions, dtype=float)
    return np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y).astype(np.float32)


def _side_chain_centres(models: list[Model]) -> Floats:
    """(20, 3), Å: the mean place of the atoms beyond CB, in the residue's frame."""
    sums, counts = np.zeros((len(AMINO_ACIDS), 3)), np.zeros((len(AMINO_ACIDS), 1))
    for model in models:
        beyond = model.present[:, CB + 1 :, None]
        offsets = ((model.xyz[:, CB + 1 :] - model.xyz[:, CA, None]) * beyond).sum(axis=1)
        np.add.at(sums, model.types, np.einsum("lij,lj->li", residue_frames(model.xyz), offsets))
        np.add.at(counts, model.types, beyond.sum(axis=1))
    return (sums / np.maximum(counts, 1)).astype(np.float32)


def _accessibility_correction(models: list[Model]) -> Floats:
    """(20, 2): the offset and slope from a bare backbone's accessibility to the complete structure's."""
    types = np.concatenate([model.types for model in models])
    complete = np.concatenate([relative_accessibility(model) for model in models])
    backbones = (replace(model, present=model.present & (np.arange(SLOTS) < CB)) for model in models)
    bare = np.concatenate([accessible_areas(model) for model in backbones]) / LARGEST_AREA[types]
    lines = [np.polyfit(bare[types == kind], complete[types == kind], 1)[::-1] for kind in range(len(AMINO_ACIDS))]
    return np.array(lines, np.float32)
