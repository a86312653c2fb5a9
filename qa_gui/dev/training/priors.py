"""Fitting the networks that predict priors on natives, once with ESM-2 and once without."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks import PairNetwork, PriorsNetwork, ResidueNetwork, evaluate, save_network
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.esm_cache import embedder, whole_chains
from qa_gui.progress import Progress
from qa_gui.sequence import DISTANCE_EDGES, Embedder, Predictor, pair_inputs, residue_inputs
from qa_gui.structure import angle_triplets, assign_secondary, nearest_letters, relative_accessibility

# Without a language model, the residue network has to gather the context itself, and the pair network has less to do.
RESIDUE_DILATIONS = {"esm": (1, 2), "builtin": (1, 1, 2, 3, 5)}
PAIR_DILATIONS = {"esm": (1, 2, 4, 1, 2), "builtin": (1, 2, 4)}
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
    embed = embedder(workspace, predictor)
    chains = whole_chains(workspace) if predictor == "esm" else workspace.natives()
    fitted: list[Example] = []
    held_out: list[Example] = []
    for done, chain in enumerate(chains):
        progress("Reading natives", done, len(chains))
        (held_out if chain.held_out else fitted).append(_example(chain, embed))
    residue_network = _fit_residues(fitted, predictor, progress)
    right = [evaluate(residue_network, residues=e.inputs)["secondary"].argmax(axis=1) == e.secondary for e in held_out]
    print(f"{predictor}: three-state accuracy {np.concatenate(right).mean():.3f} on {len(right)} held-out natives")
    network = PriorsNetwork(residue_network, _fit_pairs(fitted, residue_network, predictor, embed, progress))
    inputs = {"residues": fitted[0].inputs, "pairs": _pairs(fitted[0], np.arange(len(fitted[0].types)), embed)}
    outputs = ["secondary", "shape", "accessibility", "distances", "pairing"]
    save_network(f"priors_{predictor}", network, outputs, **inputs)


def _example(chain: NativeChain, embed: Embedder | None) -> Example:
    model = chain.read()
    secondary = assign_secondary(model)
    return Example(
        model.types,
        residue_inputs(model.types, embed(model.types) if embed else None).astype(np.float16),
        secondary.states.astype(np.int64),
        nearest_letters(angle_triplets(model)).astype(np.int64),
        relative_accessibility(model),
        model.ca,
        secondary.partners,
    )


def _fit_residues(examples: list[Example], predictor: Predictor, progress: Progress) -> ResidueNetwork:
    torch.manual_seed(0)
    network, rng = ResidueNetwork(examples[0].inputs.shape[1], RESIDUE_DILATIONS[predictor]), np.random.default_rng(0)

    def chain_loss(example: Example) -> Tensor:
        inputs = functional.dropout(torch.from_numpy(example.inputs).float(), 0.25 if predictor == "esm" else 0.03)
        logits = network(inputs)
        secondary, shape, exposed = map(torch.from_numpy, (example.secondary, example.shape, example.accessibility))
        return (
            functional.cross_entropy(logits["secondary"], secondary, reduction="sum")
            + functional.cross_entropy(logits["shape"], shape, ignore_index=-1, reduction="sum") / 2
            + functional.binary_cross_entropy_with_logits(logits["accessibility"], exposed, reduction="sum") * 2
        )

    def loss(step: int) -> Tensor:
        batch = [examples[k] for k in rng.integers(len(examples), size=CHAINS_A_STEP)]
        return sum(map(chain_loss, batch)) / sum(len(example.types) for example in batch)

    descend(network, loss, RESIDUE_STEPS[predictor], progress, decay=0.3)
    return network


def _fit_pairs(
    examples: list[Example],
    residue_network: ResidueNetwork,
    predictor: Predictor,
    embed: Embedder | None,
    progress: Progress,
) -> PairNetwork:
    def inputs(example: Example, rows: Ints) -> tuple[Tensor, Tensor]:
        context = torch.from_numpy(evaluate(residue_network, residues=example.inputs)["context"][rows])
        return functional.dropout(context, 0.1), torch.from_numpy(_pairs(example, rows, embed))

    torch.manual_seed(0)
    context, pairs = inputs(examples[0], np.arange(1))
    network, rng = PairNetwork(context.shape[-1], pairs.shape[-1], PAIR_DILATIONS[predictor]), np.random.default_rng(0)
    steps = PAIR_STEPS[predictor]
    queue = np.concatenate([rng.permutation(len(examples)) for _ in range(1 + steps // len(examples))])

    def loss(step: int) -> Tensor:
        example = examples[queue[step]]
        rows = _crop(len(example.types), CROP[predictor] if step < steps * (1 - WHOLE_CHAIN_SHARE) else 220, rng)
        logits = network(*inputs(example, rows))
        distance = np.linalg.norm(example.ca[rows, None] - example.ca[None, rows], axis=-1)
        bins = torch.from_numpy(np.digitize(distance, DISTANCE_EDGES))
        paired = torch.from_numpy((example.partners[rows, None] == rows[None, :, None]).any(axis=-1)).float()
        total = functional.cross_entropy(logits["distances"].flatten(0, 1), bins.flatten())
        return total + 3 * functional.binary_cross_entropy_with_logits(logits["pairing"], paired)

    descend(network, loss, steps, progress, rate=4e-3)
    return network


def _pairs(example: Example, rows: Ints, embed: Embedder | None) -> Floats:
    return pair_inputs(rows, embed(example.types).attention[np.ix_(rows, rows)] if embed else None)


def _crop(length: int, size: int, rng: np.random.Generator) -> Ints:
    """`size` residues in two segments, so that distant pairs are seen too."""
    if length <= size:
        return np.arange(length)
    first, second = np.sort(rng.integers(length - size + 1, size=2))
    cut = rng.integers(size // 4, 3 * size // 4)
    return np.concatenate([first + np.arange(cut), second + np.arange(cut, size)])
