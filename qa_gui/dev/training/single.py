"""Fitting `SingleNetwork` on the labelled pools: a member without each fold, to judge it, and several on all."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import torch
from torch import Tensor

from qa_gui.arrays import Floats
from qa_gui.dev.networks import SingleNetwork, Standardise, save_network
from qa_gui.dev.training.alterations import Kind
from qa_gui.dev.training.batches import Batch, draw_choices, make_batch
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend, fit_once, half_precision, load_weights
from qa_gui.dev.training.estimators import accuracy_table, pool_weights
from qa_gui.dev.training.examples import NO_FOLD, Examples, generated_examples, labelled_examples
from qa_gui.dev.training.pools import FOLDS
from qa_gui.dev.training.single_loss import single_loss
from qa_gui.dev.training.suitability import suitability_path
from qa_gui.progress import Progress
from qa_gui.scores.quality import charge_for_gaps
from qa_gui.storage import write_arrays

Confidence = Literal["own", "none", "boasted"]

MEMBERS = 3
STEPS = 2400
RATE, DECAY = 7e-3, 0.2
POOL_NOISE = {"sequence": 0.4, "trace": 0.1, "atoms": 0.1}
"""In standard deviations of each feature. All of a pool's models get the same, so it hides which target this is, which
the network would learn by heart, and leaves the differences between the models."""
BOASTING_SHARE = 0.1
"""Of the poor models: those whose confidence is raised."""
HIDING_SHARE = 0.05
"""Of the models: those with some kinds of evidence hidden, as when a score is explained."""
GENERATED_SHARE = 0.1
"""Of the pools drawn. They keep the estimates right for natives, and for decoys and grafts that we make."""


def fit(workspace: Workspace, progress: Progress) -> None:
    pools = labelled_examples(workspace, progress)
    generated = [examples for examples in generated_examples(workspace, progress) if examples.fold == NO_FOLD]

    def fitted_without(fold: int, seed: int) -> SingleNetwork:
        network = blank_network(pools, seed)
        load_weights(network.suitability, suitability_path(workspace))
        chosen = [examples for examples in pools if examples.fold != fold]
        fit = partial(fit_pools, pools=chosen, generated=generated, seed=seed, progress=progress)
        return fit_once(network, workspace.checkpoint("single", f"without_{fold}_{seed}"), fit)

    members = [fitted_without(fold, seed=MEMBERS + fold) for fold in range(FOLDS)]
    held_out = [keep_held_out(members[examples.fold], examples) for examples in pools]
    for name in ("single", "alone"):
        print(
            name,
            accuracy_table(judged(e, found[name]) for e, found in zip(pools, held_out, strict=True)),
            sep="\n",
            flush=True,
        )
    network, *others = (fitted_without(NO_FOLD, seed) for seed in range(MEMBERS))
    network.members.extend(other.members[0] for other in others)
    export(network, pools[0])


def blank_network(pools: Sequence[Examples], seed: int) -> SingleNetwork:
    """Its features are standardised on real models."""
    rows = np.concatenate([np.array(e.rows([0])[0][::8]) for e in pools if e.kinds[0] == Kind.REAL])
    counts = np.bincount(rows["types"].astype(int), minlength=20) + 1
    torch.manual_seed(seed)
    standardise = {name: Standardise(rows[name].astype(np.float32)) for name in POOL_NOISE}
    return SingleNetwork(standardise, counts / counts.sum())


def export(network: SingleNetwork, examples: Examples) -> None:
    inputs = {name: tensor.numpy() for name, tensor in make_batch([(examples, np.zeros(3, int))]).inputs.items()}
    save_network("quality_single", network, ["single", "alone", "span_errors"], **inputs)


def fit_pools(
    network: SingleNetwork, pools: Sequence[Examples], generated: Sequence[Examples], seed: int, progress: Progress
) -> None:
    torch.manual_seed(seed)
    rng, everything = np.random.default_rng(seed), [*pools, *generated]
    weights = np.append(
        pool_weights(pools) * (1 - GENERATED_SHARE), [GENERATED_SHARE / len(generated)] * len(generated)
    )

    def loss(step: int) -> Tensor:
        batch = make_batch(list(draw_choices(everything, weights, rng)), rng, BOASTING_SHARE, HIDING_SHARE)
        _add_pool_noise(batch, network)
        return single_loss(network(**batch.inputs), batch)

    descend(network, loss, STEPS, progress, rate=RATE, decay=DECAY, halves=True)


def _add_pool_noise(batch: Batch, network: SingleNetwork) -> None:
    pools = batch.pools[batch.inputs["chains"]]
    for name, size in POOL_NOISE.items():
        spread = network.standardise[name].spread
        batch.inputs[name] += (size * spread * torch.randn(int(pools.max()) + 1, len(spread)))[pools]


def estimate(network: SingleNetwork, examples: Examples, confidence: Confidence = "own") -> dict[str, Floats]:
    """`single` and `alone` of `SingleNetwork` as users get them, on the target's positions: (K, N, 2) and (K, N, 3)."""
    present, rng = ~np.isnan(examples.ca[..., 0]), np.random.default_rng(len(examples.ordered))
    found: dict[str, list[Floats]] = {"single": [], "alone": []}
    for chosen in np.array_split(np.arange(len(present)), min(len(present), 1 + present.size // 4000)):
        batch = make_batch([(examples, chosen)], rng, boasting=confidence == "boasted")
        batch.inputs["given"][:, 1] *= confidence != "none"
        with torch.no_grad(), half_precision():
            outputs = network.eval()(**batch.inputs)
        for name, parts in found.items():
            parts.append(outputs[name][: present[chosen].sum()].numpy())
    spread = {name: np.full((*present.shape, parts[0].shape[1]), np.nan, np.float32) for name, parts in found.items()}
    for name, values in spread.items():
        values[present] = np.concatenate(found[name])
        values[..., 1] *= charge_for_gaps(present @ examples.shares)[:, None]
    return spread


def held_out_path(examples: Examples) -> Path:
    """Where `alone` is kept for each kind of confidence, from the network that was not fitted on this pool."""
    return examples.path.with_suffix(".held_out.npz")


def keep_held_out(network: SingleNetwork, examples: Examples) -> dict[str, Floats]:
    own = estimate(network, examples)
    others = {kind: estimate(network, examples, kind)["alone"] for kind in get_args(Confidence)[1:]}
    write_arrays(held_out_path(examples), others | {"own": own["alone"]}, compress=False)
    return own


def judged(examples: Examples, estimates: Floats) -> tuple[Examples, Floats, Floats]:
    """For `accuracy_table`, from (K, N, 2 or more) estimates."""
    return examples, np.nan_to_num(estimates[..., 1]) @ examples.shares, estimates[..., 0]
