"""Fitting `quality_single`: one network for each fold, each judged on the fold that it did not see."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks import Ensemble, SingleNetwork, Standardise, TypicalEvidence, as_tensors, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.estimators import accuracy_table, estimate_loss, pool_weights, standardiser
from qa_gui.dev.training.examples import Examples, Kind, load_examples
from qa_gui.dev.training.pools import FOLDS, labelled_pools
from qa_gui.nn import run_network
from qa_gui.progress import Progress
from qa_gui.scores.quality import MODEL_FEATURES, neighbourhood_weights

STEPS = 2000
POOLS_A_STEP = 3
RESIDUES_A_POOL = 1000


def fit(workspace: Workspace, progress: Progress) -> None:
    pools = all_examples(workspace, progress)
    standardise = standardiser(examples.features[0] for examples in pools)
    folds = [fit_fold([e for e in pools if e.pool.fold != fold], standardise, fold, progress) for fold in range(FOLDS)]
    example = _inputs(pools[0], 0)
    save_network("quality_single", Ensemble(folds), ["estimates"], **example)
    save_network("typical_evidence", typical_evidence(pools, standardise), ["typical"], features=example["features"])
    print(accuracy_table((e, np.arange(len(e.kinds)), held_out_estimates(e)) for e in pools))


def typical_evidence(pools: Sequence[Examples], standardise: Standardise) -> TypicalEvidence:
    """The linear map from what is known before a model is seen to the evidence to expect. Explanations start there."""
    features = np.concatenate([e.features[0, ::2] for e in pools if e.kinds[0] == Kind.REAL], dtype=np.float32)
    rows = standardise(torch.from_numpy(features))
    evidence, given = rows[:, :MODEL_FEATURES], rows[:, MODEL_FEATURES:]
    ridge = 0.01 * len(rows) * torch.eye(given.shape[1])
    return TypicalEvidence(standardise, torch.linalg.solve(given.T @ given + ridge, given.T @ evidence))


def all_examples(workspace: Workspace, progress: Progress) -> list[Examples]:
    labelled, pools = labelled_pools(workspace, progress), []
    for done, pool in enumerate(labelled):
        progress("Gathering evidence", done, len(labelled))
        pools += [examples for predictor in pool.predictors for examples in load_examples(workspace, pool, predictor)]
    return pools


def fit_fold(pools: Sequence[Examples], standardise: Standardise, seed: int, progress: Progress) -> SingleNetwork:
    torch.manual_seed(seed)
    network, rng, weights = SingleNetwork(standardise), np.random.default_rng(seed), pool_weights(pools)

    def pool_loss(examples: Examples) -> Tensor:
        chosen = rng.permutation(len(examples.kinds))[: max(2, RESIDUES_A_POOL // len(examples.ordered))]
        chosen = np.union1d(chosen, examples.originals[chosen[examples.kinds[chosen] == Kind.PARTIAL]])
        logits = network(**as_tensors(**_inputs(examples, chosen)))["logits"]
        return estimate_loss(logits, examples, chosen).loss

    def loss(step: int) -> Tensor:
        return sum(pool_loss(pools[k]) for k in rng.choice(len(pools), POOLS_A_STEP, p=weights)) / POOLS_A_STEP

    descend(network, loss, STEPS, progress, rate=1.2e-2, decay=0.15)
    return network


def held_out_estimates(examples: Examples) -> Floats:
    """(K, N, 2), from the member of the saved ensemble that was not fitted on this pool."""
    members = [run_network("quality_single", **_inputs(examples, k))["estimates"] for k in range(len(examples.kinds))]
    return np.where(np.isnan(examples.ca[..., :1]), np.nan, np.array(members)[:, examples.pool.fold])


def _inputs(examples: Examples, chosen: int | Ints) -> dict[str, Floats]:
    shares, graphs = (
        examples.ordered / examples.ordered.sum(),
        neighbourhood_weights(examples.ca[chosen], examples.ordered),
    )
    return {"features": examples.features[chosen], "shares": shares, **graphs}
