"""Fitting `SurroundingsNetwork`: recovering the natives' residues from what lies around them."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.dev.networks import SurroundingsNetwork, as_tensors, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.progress import Progress
from qa_gui.scores.quality import NEIGHBOURS, describe_surroundings

STEPS = 3000
CHAINS_A_STEP = 4
NOISE = 0.12
"""Å on each coordinate, so that the network relies on the fold and not on details that only crystal structures have."""


def fit(workspace: Workspace, progress: Progress) -> None:
    models = [chain.read() for chain in workspace.natives() if not chain.cut_out and chain.residues > NEIGHBOURS]
    counts = np.bincount(np.concatenate([model.types for model in models]), minlength=20)
    example = describe_surroundings(models[0])
    torch.manual_seed(0)
    network, rng = SurroundingsNetwork(example["neighbours"].shape[2], counts / counts.sum()), np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        batch = [models[k] for k in rng.integers(len(models), size=CHAINS_A_STEP)]
        shaken = [replace(m, xyz=m.xyz + NOISE * rng.standard_normal(m.xyz.shape, np.float32)) for m in batch]
        described = [describe_surroundings(model) for model in shaken]
        inputs = as_tensors(**{name: np.concatenate([each[name] for each in described]) for name in example})
        types = torch.from_numpy(np.concatenate([model.types for model in batch])).long()
        return functional.cross_entropy(network(**inputs)["logits"], types)

    descend(network, loss, STEPS, progress, rate=1.5e-2, decay=0.02)
    save_network("surroundings", network, ["odds"], **example)
