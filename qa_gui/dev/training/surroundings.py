"""Fitting `ranking.surroundings`: recovering the natives' residues from what lies around them."""

from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import TorchLayers, descend, halved
from qa_gui.nn import Tensor
from qa_gui.progress import Progress
from qa_gui.scores.quality import NEIGHBOURS, describe_surroundings, surroundings_network
from qa_gui.storage import save_parameters

STEPS = 3000
CHAINS_A_STEP = 4
NOISE = 0.12
"""Å on each coordinate, so that the network relies on the fold and not on details that only crystal structures have."""


def fit(workspace: Workspace, progress: Progress) -> None:
    models = [chain.read() for chain in workspace.natives() if not chain.cut_out and chain.residues > NEIGHBOURS]
    layers, rng = TorchLayers(seed=0), np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        batch = [models[k] for k in rng.integers(len(models), size=CHAINS_A_STEP)]
        shaken = [replace(m, xyz=m.xyz + NOISE * rng.standard_normal(m.xyz.shape, np.float32)) for m in batch]
        inputs = [
            torch.from_numpy(np.concatenate(part)) for part in zip(*map(describe_surroundings, shaken), strict=True)
        ]
        types = torch.from_numpy(np.concatenate([model.types for model in batch])).long()
        return functional.cross_entropy(surroundings_network(layers, *inputs), types)

    descend(layers, loss, STEPS, progress, rate=1.5e-2, decay=0.02)
    counts = np.bincount(np.concatenate([model.types for model in models]), minlength=20)
    save_parameters("surroundings", halved(layers.arrays() | {"abundance": counts / counts.sum()}))
