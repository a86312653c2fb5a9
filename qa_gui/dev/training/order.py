"""Fitting the chance that a residue is ordered, from which residues the labelled pools' natives have."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.dev.networks import OrderNetwork, Standardise, evaluate, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.pools import cached_context, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores.quality import sequence_evidence
from qa_gui.sequence import Predictor

STEPS = 700
CHAINS_A_STEP = 8

Example = tuple[Floats, Floats, float, int]
"""A chain's evidence, whether each residue is seen, its weight and its fold."""


def fit(workspace: Workspace, progress: Progress) -> None:
    for predictor in ("builtin", "esm"):
        examples = order_examples(workspace, predictor, progress)
        trial = fit_order([example for example in examples if example[3]], progress)
        held_out = [(evaluate(trial, evidence=e)["ordered"], seen) for e, seen, _, fold in examples if not fold]
        chances, seen = map(np.concatenate, zip(*held_out, strict=True))
        of_seen, of_others = chances[seen > 0].mean(), chances[seen == 0].mean()
        print(f"{predictor}: held-out residues that are seen get {of_seen:.2f}, others {of_others:.2f}")
        save_network(f"order_{predictor}", fit_order(examples, progress), ["ordered"], evidence=examples[0][0])


def order_examples(workspace: Workspace, predictor: Predictor, progress: Progress) -> list[Example]:
    pools, examples = [pool for pool in labelled_pools(workspace, progress) if pool.has_native], []
    for done, labelled in enumerate(pools):
        progress("Predicting the targets' priors", done, len(pools))
        evidence = sequence_evidence(cached_context(workspace, labelled.sequence, predictor))
        seen = np.isin(np.arange(len(evidence)), labelled.seen)
        # Where the target is exactly the native's residues, it was most likely cut to fit: it teaches less.
        examples.append(
            (evidence, seen.astype(np.float32), (0.3 if seen.all() else 1) / labelled.relatives**0.5, labelled.fold)
        )
    return examples


def fit_order(examples: list[Example], progress: Progress) -> OrderNetwork:
    torch.manual_seed(0)
    network = OrderNetwork(Standardise(np.concatenate([example[0][::5] for example in examples])))
    weights, rng = np.array([example[2] for example in examples]), np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        batch = [examples[k] for k in rng.choice(len(examples), CHAINS_A_STEP, p=weights / weights.sum())]
        logits = torch.cat([network(torch.from_numpy(evidence))["logits"] for evidence, *_ in batch])
        return functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(np.concatenate([e[1] for e in batch]))
        )

    descend(network, loss, STEPS, progress, rate=6e-3, decay=0.3)
    return network
