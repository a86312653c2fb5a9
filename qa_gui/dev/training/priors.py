"""Fitting the networks that predict priors on natives and their homologs, once with ESM-2 and once without."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks import PairNetwork, PriorsNetwork, ResidueNetwork, as_tensors, evaluate, save_network
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.dev.training.descent import descend, fit_once
from qa_gui.dev.training.esm_cache import cached_attention, embedder
from qa_gui.dev.training.pools import unlabelled_chains
from qa_gui.progress import Progress
from qa_gui.sequence import DISTANCE_EDGES, Predictor, padded_rows, pair_inputs, residue_inputs
from qa_gui.structure import angle_triplets, assign_secondary, nearest_letters, relative_accessibility


@dataclass(frozen=True)
class Recipe:
    residue_dilations: tuple[int, ...]
    residue_dropout: float
    residue_steps: int
    pair_depth: int
    pair_steps: int
    crop: int
    """Residues. The last steps see twice as many, which is nearer to the whole chains of users' runs."""
    pair_rate: float = 3e-3


# Without a language model, the residue network has to gather the context itself, and the pair network has less to do.
RECIPES: dict[Predictor, Recipe] = {
    "builtin": Recipe((1, 1, 2, 3, 5), 0.03, 4500, pair_depth=1, pair_steps=3000, crop=96),
    "esm": Recipe((1, 2), 0.25, 4000, pair_depth=4, pair_steps=14_000, crop=128),
}
CHAINS_A_STEP = 6
CROPS_A_STEP = 2
LARGE_CROP_SHARE = 0.12
_CROP_STEP = 16
"""Crops come in few sizes, since PyTorch prepares its products anew for each."""


@dataclass(frozen=True)
class Example:
    sequence: str
    inputs: Floats
    secondary: Ints
    shape: Ints
    accessibility: Floats
    """NaN for a domain that was cut out of its chain."""
    ca: Floats
    partners: Ints


def fit(workspace: Workspace, progress: Progress) -> None:
    for predictor, recipe in RECIPES.items():
        PriorsFit(workspace, predictor, recipe, progress).run()


class PriorsFit:
    def __init__(self, workspace: Workspace, predictor: Predictor, recipe: Recipe, progress: Progress) -> None:
        self.workspace, self.predictor, self.recipe, self.progress = workspace, predictor, recipe, progress
        self.fitted: list[Example] = []
        self.held_out: list[Example] = []

    def run(self) -> None:
        chains = unlabelled_chains(self.workspace, self.progress)
        for done, chain in enumerate(chains):
            self.progress("Reading natives", done, len(chains))
            (self.held_out if chain.held_out else self.fitted).append(self.example(chain))
        inputs = self.inputs(self.fitted[0], padded_rows(len(self.fitted[0].sequence)))
        checkpoints = (
            self.workspace.checkpoint("priors", f"{part}_{self.predictor}") for part in ("residues", "pairs")
        )
        torch.manual_seed(0)
        residues = ResidueNetwork(inputs["residues"].shape[1], self.recipe.residue_dilations)
        fit_once(residues, next(checkpoints), self.fit_residues)
        context = evaluate(residues, residues=inputs["residues"])["context"]
        pairs = PairNetwork(context.shape[1], inputs["pairs"].shape[2], self.recipe.pair_depth)
        fit_once(pairs, next(checkpoints), lambda network: self.fit_pairs(network, residues))
        network = PriorsNetwork(residues, pairs)
        outputs = ["secondary", "shape", "accessibility", "distances", "pairing"]
        save_network(f"priors_{self.predictor}", network, outputs, **inputs)
        print(f"{self.predictor}: {self.accuracy(network, self.held_out)}")

    def example(self, chain: NativeChain) -> Example:
        model, embed = chain.read(), embedder(self.workspace, self.predictor)
        secondary = assign_secondary(model)
        return Example(
            model.sequence,
            residue_inputs(model.types, embed(model.types) if embed else None).astype(np.float16),
            secondary.states.astype(np.int64),
            nearest_letters(angle_triplets(model)).astype(np.int64),
            np.full(len(model), np.nan, np.float32) if chain.cut_out else relative_accessibility(model),
            model.ca,
            secondary.partners,
        )

    def inputs(self, example: Example, rows: Ints) -> dict[str, Floats | Ints]:
        attention = cached_attention(self.workspace, example.sequence, rows) if self.predictor == "esm" else None
        return {"residues": example.inputs, "rows": rows, "pairs": pair_inputs(rows, attention)}

    def fit_residues(self, network: ResidueNetwork) -> None:
        rng = np.random.default_rng(0)

        def chain_loss(example: Example) -> Tensor:
            logits = network(functional.dropout(torch.from_numpy(example.inputs).float(), self.recipe.residue_dropout))
            secondary, shape, exposed = map(torch.from_numpy, (example.secondary, example.shape, example.accessibility))
            burial = functional.binary_cross_entropy_with_logits(
                logits["accessibility"], exposed.nan_to_num(), exposed.isfinite().float(), reduction="sum"
            )
            return (
                functional.cross_entropy(logits["secondary"], secondary, reduction="sum")
                + functional.cross_entropy(logits["shape"], shape, ignore_index=-1, reduction="sum") / 2
                + burial * 2
            )

        def loss(step: int) -> Tensor:
            batch = [self.fitted[k] for k in rng.integers(len(self.fitted), size=CHAINS_A_STEP)]
            return sum(map(chain_loss, batch)) / sum(len(example.sequence) for example in batch)

        descend(network, loss, self.recipe.residue_steps, self.progress, decay=0.3)

    def fit_pairs(self, network: PairNetwork, residue_network: ResidueNetwork) -> None:
        rng, steps = np.random.default_rng(0), self.recipe.pair_steps
        contexts = [
            evaluate(residue_network, residues=e.inputs)["context"][:, e.inputs.shape[1] :].copy() for e in self.fitted
        ]
        sizes = np.sqrt([len(example.sequence) for example in self.fitted])
        queue = rng.choice(len(sizes), (steps, CROPS_A_STEP), p=sizes / sizes.sum())

        def crop_loss(index: int, size: int) -> Tensor:
            example = self.fitted[index]
            rows = _crop(len(example.sequence), size, rng)
            inputs = as_tensors(**self.inputs(example, rows))
            context = torch.cat([inputs["residues"][rows], torch.from_numpy(contexts[index][rows])], dim=1)
            logits = network(functional.dropout(context, 0.15), inputs["pairs"])
            distance = torch.cdist(*[torch.from_numpy(example.ca[rows])] * 2)
            bins = torch.bucketize(distance, torch.from_numpy(DISTANCE_EDGES).float())
            paired = torch.from_numpy((example.partners[rows, None] == rows[None, :, None]).any(axis=-1)).float()
            total = functional.cross_entropy(logits["distances"].flatten(0, 1), bins.flatten())
            return total + 3 * functional.binary_cross_entropy_with_logits(logits["pairing"], paired)

        def loss(step: int) -> Tensor:
            size = self.recipe.crop * (1 + (step > steps * (1 - LARGE_CROP_SHARE)))
            return sum(crop_loss(index, size) for index in queue[step]) / CROPS_A_STEP

        descend(network, loss, steps, self.progress, rate=self.recipe.pair_rate, halves=True)

    def accuracy(self, network: PriorsNetwork, examples: Sequence[Example]) -> str:
        """A contact is two CA atoms within 8 Å, and 12 or more apart in the chain."""
        figures = []
        for example in examples:
            length = len(example.sequence)
            found = evaluate(network, **self.inputs(example, padded_rows(length)))
            first, second = np.triu_indices(length, min(12, length - 1))
            chances = found["distances"][first, second]
            bins = np.digitize(np.linalg.norm(example.ca[first] - example.ca[second], axis=1), DISTANCE_EDGES)
            contact = np.searchsorted(DISTANCE_EDGES, 8) + 1
            likeliest = np.argsort(-chances[:, :contact].sum(axis=1))[:length]
            right = found["secondary"].argmax(axis=1) == example.secondary
            surprise = -np.log(chances[np.arange(len(bins)), bins] + 1e-9)
            figures.append([right.mean(), (bins[likeliest] < contact).mean(), surprise.mean()])
        states, contacts, entropy = np.mean(figures, axis=0)
        return (
            f"on {len(examples)} held-out chains, three-state accuracy {states:.3f}, "
            f"precision of the top L contacts {contacts:.3f}, cross-entropy of distances {entropy:.3f}"
        )


def _crop(length: int, size: int, rng: np.random.Generator) -> Ints:
    """Up to `size` residues in two segments, so that distant pairs are seen too."""
    size = min(size, length - length % _CROP_STEP)
    if not size:
        return padded_rows(length)
    first, second = np.sort(rng.integers(length - size + 1, size=2))
    if length - size < _CROP_STEP or rng.random() < 0.4:
        second = first
    cut = rng.integers(size // 4, 3 * size // 4)
    return np.concatenate([first + np.arange(cut), second + np.arange(cut, size)])
