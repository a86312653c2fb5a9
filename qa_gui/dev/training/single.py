"""Fitting `quality_single`: one network for each fold, each judged on the fold that it did not see."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import TorchLayers, descend
from qa_gui.dev.training.estimators import accuracy_table, ensemble, estimate_loss, feature_scales, pool_weights
from qa_gui.dev.training.examples import Examples, Kind, load_examples
from qa_gui.dev.training.pools import FOLDS, labelled_pools
from qa_gui.nn import Layers, Tensor, sigmoid
from qa_gui.progress import Progress
from qa_gui.scores.quality import MODEL_FEATURES, neighbourhoods, single_network, standardised
from qa_gui.storage import load_parameters, save_parameters

STEPS = 2000
POOLS_A_STEP = 3
RESIDUES_A_POOL = 1000


def fit(workspace: Workspace, progress: Progress) -> None:
    pools = all_examples(workspace, progress)
    scales = feature_scales(examples.features[0] for examples in pools)
    members = [fit_fold([e for e in pools if e.pool.fold != fold], scales, fold, progress) for fold in range(FOLDS)]
    save_parameters("quality_single", ensemble(members) | scales | {"typical": typical_evidence(pools, scales)})
    print(accuracy_table((e, np.arange(len(e.kinds)), held_out_estimates(e)) for e in pools))


def typical_evidence(pools: Sequence[Examples], scales: Mapping[str, Floats]) -> Floats:
    """The linear map from what is known before a model is seen to the evidence to expect. Explanations start there."""
    rows = np.concatenate([standardised(e.features[0, ::2], scales) for e in pools if e.kinds[0] == Kind.REAL])
    evidence, given = rows[:, :MODEL_FEATURES], rows[:, MODEL_FEATURES:]
    return np.linalg.solve(given.T @ given + 0.01 * len(rows) * np.eye(given.shape[1], dtype="f4"), given.T @ evidence)


def all_examples(workspace: Workspace, progress: Progress) -> list[Examples]:
    labelled, pools = labelled_pools(workspace, progress), []
    for done, pool in enumerate(labelled):
        progress("Gathering evidence", done, len(labelled))
        pools += [examples for predictor in pool.predictors for examples in load_examples(workspace, pool, predictor)]
    return pools


def fit_fold(
    pools: Sequence[Examples], scales: Mapping[str, Floats], seed: int, progress: Progress
) -> dict[str, Floats]:
    layers, rng, weights = TorchLayers(seed), np.random.default_rng(seed), pool_weights(pools)

    def pool_loss(examples: Examples) -> Tensor:
        chosen = rng.permutation(len(examples.kinds))[: max(2, RESIDUES_A_POOL // len(examples.ordered))]
        chosen = np.union1d(chosen, examples.originals[chosen[examples.kinds[chosen] == Kind.PARTIAL]])
        features, shares, *graphs = map(torch.from_numpy, _inputs(examples, chosen, scales))
        return estimate_loss(single_network(layers, features, shares, graphs), examples, chosen).loss

    def loss(step: int) -> Tensor:
        return sum(pool_loss(pools[k]) for k in rng.choice(len(pools), POOLS_A_STEP, p=weights)) / POOLS_A_STEP

    descend(layers, loss, STEPS, progress, rate=1.2e-2, decay=0.15)
    return layers.arrays()


def held_out_estimates(examples: Examples, parameters: Mapping[str, Floats] | None = None) -> Floats:
    """(K, N, 2), from the member of the ensemble that was not fitted on this pool."""
    parameters = parameters or load_parameters("quality_single")
    layers = Layers({name: value[examples.pool.fold] for name, value in parameters.items() if value.ndim == 3})
    estimates = []
    for chosen in np.array_split(np.arange(len(examples.kinds)), 1 + len(examples.kinds) // 16):
        features, shares, *graphs = _inputs(examples, chosen, parameters)
        estimates.append(sigmoid(single_network(layers, features, shares, graphs)))
    return np.where(np.isnan(examples.ca[..., :1]), np.nan, np.concatenate(estimates))


def _inputs(examples: Examples, chosen: Ints, scales: Mapping[str, Floats]) -> list[Floats]:
    features = standardised(torch.from_numpy(examples.features[chosen]).float().numpy(), scales)
    shares = examples.ordered[None] / examples.ordered.sum()
    return [features, shares, *neighbourhoods(examples.ca[chosen], examples.ordered)]
