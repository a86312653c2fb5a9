"""What `SingleNetwork` learns from natives alone: which residues suit a place."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.dev.networks import Suitability
from qa_gui.dev.training.batches import make_batch
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend, save_weights
from qa_gui.dev.training.examples import NO_FOLD, Examples, generated_examples
from qa_gui.progress import Progress

STEPS = 2000
NATIVES_A_STEP = 14
_NOISE = 0.04
"""On each feature of an edge, so that suitability rests on the fold and not on details that only crystals have."""


def fit(workspace: Workspace, progress: Progress) -> None:
    torch.manual_seed(0)
    network, generated = Suitability(), generated_examples(workspace, progress)
    fit_suitability(network, [examples for examples in generated if examples.fold == NO_FOLD], progress)
    held_out = [examples for examples in generated if examples.fold != NO_FOLD]
    print(f"Residues recovered in held-out natives: {recovery(network, held_out):.3f}")
    save_weights(network, suitability_path(workspace))


def suitability_path(workspace: Workspace) -> Path:
    return workspace.work / "suitability.npz"


def _guess_types(network: Suitability, targets: Sequence[Examples], noise: float) -> tuple[Tensor, Tensor]:
    """The logits for the residues of these natives, and their types."""
    batch = make_batch([(examples, np.zeros(1, int)) for examples in targets])
    types, neighbours, weights, edges = (batch.inputs[name] for name in ("types", "neighbours", "weights", "edges"))
    real = batch.members.any(dim=0)
    return network(types, neighbours, weights, edges + noise * torch.randn_like(edges))[real], types[real]


def fit_suitability(network: Suitability, targets: Sequence[Examples], progress: Progress) -> None:
    rng = np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        drawn = [targets[k] for k in rng.integers(len(targets), size=NATIVES_A_STEP)]
        return functional.cross_entropy(*_guess_types(network, drawn, _NOISE))

    descend(network, loss, STEPS, progress, rate=1e-2, decay=0.05, halves=True)


def recovery(network: Suitability, targets: Sequence[Examples]) -> float:
    with torch.no_grad():
        guesses = [_guess_types(network, [examples], 0) for examples in targets]
    return float(torch.cat([logits.argmax(dim=1) == types for logits, types in guesses]).float().mean())
