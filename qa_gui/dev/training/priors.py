"""Fitting the networks of `sequence.heads` on natives, once with ESM-2 and once without."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.dev.training.descent import TorchLayers, descend, halved
from qa_gui.dev.training.readings import cached_reading, whole_chains
from qa_gui.nn import Layers, Tensor
from qa_gui.progress import Progress
from qa_gui.sequence import (
    DISTANCE_EDGES,
    PAIR_DILATIONS,
    RESIDUE_DILATIONS,
    EsmFeatures,
    Predictor,
    pair_inputs,
    pair_network,
    residue_inputs,
    residue_network,
)
from qa_gui.storage import save_parameters
from qa_gui.structure import angle_triplets, assign_secondary, decode, nearest_letters, relative_accessibility

RESIDUE_STEPS = {"esm": 2000, "builtin": 3500}
PAIR_STEPS = {"esm": 7000, "builtin": 1500}
CHAINS_A_STEP = 6
CROP = {"esm": 112, "builtin": 80}
WHOLE_CHAIN_SHARE = 0.07
"""The last steps of the pair network see whole chains, as users' runs do."""


@dataclass(frozen=True)
class Example:
    types: Ints
    inputs: Floats
    secondary: Ints
    shape: Ints
    accessibility: Floats
    ca: Floats
    partners: Ints


def fit(workspace: Workspace, progress: Progress) -> None:
    for predictor in ("builtin", "esm"):
        fit_predictor(workspace, predictor, progress)


def fit_predictor(workspace: Workspace, predictor: Predictor, progress: Progress) -> None:
    def read(types: Ints) -> EsmFeatures | None:
        return cached_reading(workspace, decode(types)) if predictor == "esm" else None

    chains = whole_chains(workspace) if predictor == "esm" else workspace.natives()
    fitted: list[Example] = []
    held_out: list[Example] = []
    for done, chain in enumerate(chains):
        progress("Reading natives", done, len(chains))
        (held_out if chain.held_out else fitted).append(_example(chain, read))
    residue_weights = _fit_residues(fitted, predictor, progress)
    layers = Layers(residue_weights)
    right = [
        residue_network(layers, e.inputs.astype(np.float32), RESIDUE_DILATIONS[predictor]).secondary.argmax(axis=1)
        == e.secondary
        for e in held_out
    ]
    print(f"{predictor}: three-state accuracy {np.concatenate(right).mean():.3f} on {len(right)} held-out natives")
    pair_weights = _fit_pairs(fitted, layers, predictor, read, progress)
    save_parameters(f"priors_{predictor}", halved(residue_weights | pair_weights))


def _example(chain: NativeChain, read: Callable[[Ints], EsmFeatures | None]) -> Example:
    model = chain.read()
    secondary = assign_secondary(model)
    return Example(
        model.types,
        residue_inputs(model.types, read(model.types)).astype(np.float16),
        secondary.states.astype(np.int64),
        nearest_letters(angle_triplets(model)).astype(np.int64),
        relative_accessibility(model),
        model.ca,
        secondary.partners,
    )


def _fit_residues(examples: list[Example], predictor: Predictor, progress: Progress) -> dict[str, Floats]:
    layers, rng = TorchLayers(seed=0), np.random.default_rng(0)

    def chain_loss(example: Example) -> Tensor:
        inputs = layers.dropout(torch.from_numpy(example.inputs).float(), 0.25 if predictor == "esm" else 0.03)
        outputs = residue_network(layers, inputs, RESIDUE_DILATIONS[predictor])
        exposed = torch.from_numpy(example.accessibility)
        return (
            functional.cross_entropy(outputs.secondary, torch.from_numpy(example.secondary), reduction="sum")
            + functional.cross_entropy(outputs.shape, torch.from_numpy(example.shape), ignore_index=-1, reduction="sum")
            / 2
            + functional.binary_cross_entropy_with_logits(outputs.accessibility, exposed, reduction="sum") * 2
        )

    def loss(step: int) -> Tensor:
        batch = [examples[k] for k in rng.integers(len(examples), size=CHAINS_A_STEP)]
        return sum(map(chain_loss, batch)) / sum(len(example.types) for example in batch)

    descend(layers, loss, RESIDUE_STEPS[predictor], progress, decay=0.3)
    return layers.arrays()


def _fit_pairs(
    examples: list[Example],
    residue_layers: Layers,
    predictor: Predictor,
    read: Callable[[Ints], EsmFeatures | None],
    progress: Progress,
) -> dict[str, Floats]:
    layers, rng = TorchLayers(seed=0), np.random.default_rng(0)
    steps = PAIR_STEPS[predictor]
    queue = np.concatenate([rng.permutation(len(examples)) for _ in range(1 + steps // len(examples))])

    def loss(step: int) -> Tensor:
        example = examples[queue[step]]
        rows = _crop(len(example.types), CROP[predictor] if step < steps * (1 - WHOLE_CHAIN_SHARE) else 220, rng)
        inputs = example.inputs.astype(np.float32)
        hidden = residue_network(residue_layers, inputs, RESIDUE_DILATIONS[predictor]).hidden
        residues = layers.dropout(torch.from_numpy(np.hstack([inputs, hidden])[rows]), 0.1)
        esm = read(example.types)
        pairs = torch.from_numpy(pair_inputs(rows, esm.attention[np.ix_(rows, rows)] if esm else None))
        logits = pair_network(layers, residues, pairs, PAIR_DILATIONS[predictor])

        distance = np.linalg.norm(example.ca[rows, None] - example.ca[None, rows], axis=-1)
        bins = torch.from_numpy(np.digitize(distance, DISTANCE_EDGES))
        paired = torch.from_numpy((example.partners[rows, None] == rows[None, :, None]).any(axis=-1)).float()
        total = functional.cross_entropy(logits[..., :-1].flatten(0, 1), bins.flatten())
        return total + 3 * functional.binary_cross_entropy_with_logits(logits[..., -1], paired)

    descend(layers, loss, steps, progress, rate=4e-3)
    return layers.arrays()


def _crop(length: int, size: int, rng: np.random.Generator) -> Ints:
    """`size` residues in two stretches, so that distant pairs are seen too."""
    if length <= size:
        return np.arange(length)
    first, second = np.sort(rng.integers(length - size + 1, size=2))
    cut = rng.integers(size // 4, 3 * size // 4)
    return np.concatenate([first + np.arange(cut), second + np.arange(cut, size)])
