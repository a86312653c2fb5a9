"""Fitting `PoolNetwork` on pools of many make-ups, from estimates of their models that were made out of fold."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks import PoolNetwork, as_tensors, evaluate, save_network
from qa_gui.dev.training.alterations import Kind
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend, fit_once
from qa_gui.dev.training.estimators import accuracy_table, pool_weights, ranking_loss, total_loss
from qa_gui.dev.training.examples import NO_FOLD, labelled_examples
from qa_gui.dev.training.pools import FOLDS
from qa_gui.dev.training.single import held_out_path
from qa_gui.dev.training.subpools import Subpool, draw_subpools
from qa_gui.progress import Progress
from qa_gui.storage import read_arrays

STEPS = 2000
POOLS_A_STEP = 6
RESIDUES_A_POOL = 1600
RATE, DECAY = 8e-3, 0.3
RANKING_WEIGHT = 1.0
NATIVE_LEAD, NATIVE_WEIGHT = 0.01, 2.0
"""An experimental structure should be first by this much; the cost of its falling short."""
TAIL = 0.1
"""The share of models that should fall beyond each end of the interval."""


def fit(workspace: Workspace, progress: Progress) -> None:
    pools, rng, drawn = labelled_examples(workspace, progress), np.random.default_rng(0), []
    for done, examples in enumerate(pools):
        progress("Drawing sub-pools", done, len(pools))
        drawn.append(list(draw_subpools(examples, read_arrays(held_out_path(examples)), rng)))

    def fitted_without(fold: int) -> PoolNetwork:
        chosen = [subpools for subpools in drawn if subpools[0].examples.fold != fold]
        torch.manual_seed(0)
        fit = partial(fit_subpools, drawn=chosen, progress=progress)
        return fit_once(PoolNetwork(), workspace.checkpoint("quality", f"without_{fold}"), fit)

    members = [fitted_without(fold) for fold in range(FOLDS)]
    whole = [subpools[0] for subpools in drawn if subpools[0].examples.kinds[0] == Kind.REAL]
    estimates = [evaluate(members[subpool.examples.fold], **subpool.inputs())["estimates"] for subpool in whole]
    print(accuracy_table(map(judged, whole, estimates)))
    network = fitted_without(NO_FOLD)
    network.scales = torch.from_numpy(calibrated_scales(whole, estimates))
    example = next(subpool for subpool in whole if len(subpool.shared["standing"]) > 7)
    save_network("quality", network, ["estimates"], **example.inputs(slice(6)))


def totals_of(subpool: Subpool, estimates: Floats) -> Floats:
    """(judged, 5) from the (judged, N, 5) estimates of `PoolNetwork`. An absent residue counts as wrong."""
    placed = estimates.copy()
    placed[..., 1] *= ~np.isnan(subpool.examples.ca[subpool.judged, :, 0])
    return subpool.examples.shares @ placed


def judged(subpool: Subpool, estimates: Floats) -> tuple:
    """For `accuracy_table`."""
    totals, local = np.full(len(subpool.examples.kinds), np.nan), np.zeros_like(subpool.examples.lddt)
    totals[subpool.judged], local[subpool.judged] = totals_of(subpool, estimates)[:, 1], estimates[..., 0]
    return subpool.examples, totals, local


def fit_subpools(network: PoolNetwork, drawn: Sequence[Sequence[Subpool]], progress: Progress) -> None:
    rng, weights = np.random.default_rng(0), pool_weights([subpools[0].examples for subpools in drawn])

    def pool_loss(subpools: Sequence[Subpool]) -> Tensor:
        subpool = subpools[0 if rng.random() < 0.35 else int(rng.integers(len(subpools)))]
        rows = rng.permutation(len(subpool.judged))[: max(4, RESIDUES_A_POOL // len(subpool.examples.ordered))]
        return subpool_loss(network(**as_tensors(**subpool.inputs(rows)))["logits"], subpool, rows)

    def loss(step: int) -> Tensor:
        return sum(pool_loss(drawn[k]) for k in rng.choice(len(drawn), POOLS_A_STEP, p=weights)) / POOLS_A_STEP

    descend(network, loss, STEPS, progress, rate=RATE, decay=DECAY)


def subpool_loss(logits: Tensor, subpool: Subpool, rows: Ints) -> Tensor:
    examples, chosen = subpool.examples, subpool.judged[rows]
    truth = torch.from_numpy(np.stack([examples.lddt[chosen], examples.placed[chosen]], axis=-1))
    known = truth[..., 0].isfinite()
    truth, seen = truth.nan_to_num(), known / known.sum(dim=1, keepdim=True).clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(logits[..., :2], truth, reduction="none").sum(dim=2)
    estimates, shares = logits.sigmoid(), torch.from_numpy(examples.shares)
    misses = estimates[..., 0] - truth[..., 0]
    # Errors along one model, apart from its overall level, are what decide where a user looks.
    along = _variances(misses, seen) / (_variances(truth[..., 0], seen).sqrt() + 0.03)

    gdt_ts, present = (
        torch.from_numpy(examples.gdt_ts[chosen]).float(),
        torch.from_numpy(examples.ca[chosen, :, 0]).isfinite(),
    )
    totals = (estimates[..., 1] * present) @ shares
    errors, (below, above, scale) = (gdt_ts - totals).detach(), (shares @ estimates[..., 2:]).T
    interval = TAIL * (below + above) + (-errors - below).relu() + (errors - above).relu()
    loss = ((entropy * seen).sum(dim=1) + 2 * along + total_loss(totals - gdt_ts) + 2 * interval).mean()
    if len(rows) == 1:
        return loss
    z = (errors - errors.mean()) * (len(rows) / (len(rows) - 1)) ** 0.5 / (scale + 1e-3)
    real = torch.from_numpy(examples.kinds[chosen] == Kind.REAL).float()
    ranking = RANKING_WEIGHT * ranking_loss(totals, gdt_ts, real[None]).sum()
    native = torch.from_numpy(examples.kinds[chosen] == Kind.NATIVE)
    if native.any():
        ranking += NATIVE_WEIGHT * (totals[~native].max() + NATIVE_LEAD - totals[native].max()).relu()
    return loss + ranking + 0.03 * (z + 2 * functional.softplus(-z) + (scale + 1e-3).log()).mean()


def _variances(values: Tensor, weights: Tensor) -> Tensor:
    return ((values - (values * weights).sum(dim=1, keepdim=True)) ** 2 * weights).sum(dim=1)


def calibrated_scales(subpools: Sequence[Subpool], estimates: Sequence[Floats]) -> Floats:
    """A factor for each output. Those of the spreads make them right for pools that the network did not see."""
    ratios, weights = [], []
    for subpool, estimate in zip(subpools, estimates, strict=True):
        count, totals = len(subpool.judged), totals_of(subpool, estimate)
        errors = subpool.examples.gdt_ts[subpool.judged] - totals[:, 1]
        within = np.abs(errors - errors.mean()) * np.sqrt(count / (count - 1)) if count > 1 else errors * np.nan
        ratios.append(np.column_stack([-errors, errors, within]) / totals[:, 2:])
        weights.append(np.full(count, subpool.examples.weight / count))
    ratio, weight = np.concatenate(ratios), np.concatenate(weights)
    ends = np.quantile(ratio[:, :2], 1 - TAIL, axis=0, weights=weight, method="inverted_cdf")
    several = ~np.isnan(ratio[:, 2])
    # The mean absolute value of a logistic error is 2 ln 2 times its scale.
    scale = np.average(ratio[several, 2], weights=weight[several]) / (2 * np.log(2))
    return np.array([1, 1, *ends, scale], np.float32)
