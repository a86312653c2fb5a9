"""Fitting the network `distances`, by the likelihood of the natives' CA distances in the labelled pools.

It sets both where Refine pulls a model and the gain that is promised. It reads the estimators' tracks, so it is fitted
again whenever they are.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from qa_gui.arrays import Array
from qa_gui.dev.networks import DistanceNetwork, Ensemble, as_tensors, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.pools import LabelledPool, labelled_pools
from qa_gui.pipeline import Assessment, Settings, assess, without_models
from qa_gui.progress import Progress
from qa_gui.refine import FAR, MEMBERS, PairEvidence, align_pool
from qa_gui.sequence import DISTANCE_EDGES
from qa_gui.structure import length

NETWORKS, STEPS, PAIRS_A_STEP = 3, 900, 384
_POOLS_A_SET, _SMALL_POOLS_A_SET = 60, 15
"""A small pool has one or two models, and teaches little about whom to trust."""
_LONGEST = 420
"""Residues."""
_PAIRS_A_POOL = 200
_PADDING = {"features": np.nan, "distances": FAR, "log_weights": -1e4}

Examples = dict[str, Array]


def fit(workspace: Workspace, progress: Progress) -> None:
    pools, rng = _chosen(labelled_pools(workspace, progress)), np.random.default_rng(0)
    parts = []
    for done, pool in enumerate(pools):
        progress("Ranking the labelled pools", done, len(pools))
        parts += [_examples(version, rng) for version in _versions(pool, done % 4 == 0, rng)]
    fit_examples({name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, progress)


def fit_examples(examples: Examples, progress: Progress) -> None:
    torch.manual_seed(0)
    rng, features = np.random.default_rng(0), examples["features"]
    rows = features[::20].reshape(-1, features.shape[-1]).astype(np.float32)
    networks = [DistanceNetwork(rows) for _ in range(NETWORKS)]
    for network in networks:

        def loss(step: int, network: DistanceNetwork = network) -> Tensor:
            chosen = rng.integers(len(features), size=PAIRS_A_STEP)
            return _surprise(network, **as_tensors(**{name: array[chosen] for name, array in examples.items()})).mean()

        descend(network, loss, STEPS, progress, rate=1e-2)
    inputs = {name: examples[name][:5].astype(np.float32) for name in ("features", "log_weights")}
    save_network("distances", Ensemble(networks), ["weights", "scales", "power"], **inputs)


def _chosen(pools: list[LabelledPool]) -> list[LabelledPool]:
    """Of each set, the largest."""
    sets: dict[Path, list[LabelledPool]] = defaultdict(list)
    for pool in sorted(pools, key=lambda pool: -pool.models):
        own = sets[pool.folder.parent]
        if pool.has_native and len(pool.sequence) <= _LONGEST:
            own += [pool] * (len(own) < (_POOLS_A_SET if pool.models > 2 else _SMALL_POOLS_A_SET))
    return [pool for own in sets.values() for pool in own]


def _versions(pool: LabelledPool, also_builtin: bool, rng: Generator) -> Iterator[Assessment]:
    """The pool, and smaller ones drawn from it, each ranked as a user's would be."""
    for priors in ("esm", "builtin")[: 1 + also_builtin]:
        settings = Settings(native=pool.folder / "native.pdb", scores=("quality",), priors=priors, jobs=1)
        whole = assess([pool.folder / "models"], settings)
        yield whole
        for _ in range(int(np.log2(len(whole))) if priors == "esm" else 0):
            kept = rng.integers(1, min(len(whole), 2 * MEMBERS))
            yield without_models(whole, rng.permutation(len(whole))[kept:].tolist())


def _examples(assessment: Assessment, rng: Generator) -> Examples:
    """A sample of the pairs whose true distance is known, with as many members as the largest pool has."""
    assert assessment.native is not None
    pool = align_pool(assessment, int(assessment.order[0]))
    evidence, native = PairEvidence(pool), assessment.target.spread(assessment.native, assessment.native.ca)
    truth = length(native[pool.model.position[evidence.first]] - native[pool.model.position[evidence.second]])
    pairs = rng.permutation(np.flatnonzero(~np.isnan(truth)))[:_PAIRS_A_POOL]
    examples = evidence.inputs(pairs) | {"truth": np.minimum(truth[pairs], FAR)}
    for name, value in _PADDING.items():
        widths = [(0, 0), (0, MEMBERS - len(pool)), (0, 0)][: examples[name].ndim]
        examples[name] = np.pad(examples[name], widths, constant_values=value)
    return examples | {"features": examples["features"].astype(np.float16)}


def _surprise(
    network: DistanceNetwork, features: Tensor, distances: Tensor, log_weights: Tensor, prior: Tensor, truth: Tensor
) -> Tensor:
    """(p,): minus the log density of the true distance, in the form that `ExpectedLddt` uses."""
    found = network(features, log_weights)
    weights, scales, tilt = found["weights"], found["scales"], found["power"][:, None] * prior
    density = (weights * scales**2 / (scales**2 + (truth[:, None] - distances) ** 2) ** 1.5).sum(dim=1)
    edges = torch.tensor([0, *DISTANCE_EDGES, 80], dtype=torch.float32)
    offsets = edges - distances[..., None]
    below = (weights[..., None] * offsets / (scales[..., None] ** 2 + offsets**2).sqrt()).sum(dim=1)
    total = (below.diff() * tilt.exp()).sum(dim=1)
    return total.log() - density.log() - tilt.gather(1, torch.bucketize(truth, edges[1:-1])[:, None])[:, 0]
