"""Fitting `quality` on sub-pools of many sizes and make-ups, from single-model estimates made out of fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks import Ensemble, PoolNetwork, Standardise, as_tensors, evaluate, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.estimators import accuracy_table, estimate_loss, pool_weights, standardiser, totals
from qa_gui.dev.training.examples import Examples, Kind
from qa_gui.dev.training.pools import FOLDS
from qa_gui.dev.training.single import all_examples, held_out_estimates
from qa_gui.progress import Progress
from qa_gui.scores.agreement import choose_references
from qa_gui.scores.quality import Candidate, ChainPanel

STEPS = 1100
POOLS_A_STEP = 5
RESIDUES_A_POOL = 1400
JUDGED_IN_A_SUBPOOL = 12
TAIL = 0.1
"""The share of models that should fall beyond each end of the interval."""


@dataclass(frozen=True, eq=False)
class Subpool:
    examples: Examples
    chosen: Ints
    features: Floats
    """(chosen, N, features)."""

    def inputs(self, rows: int | slice | Ints) -> dict[str, Floats]:
        """Those of `PoolNetwork`, for some of the chosen."""
        return {"features": self.features[rows], "shares": self.examples.ordered / self.examples.ordered.sum()}


def fit(workspace: Workspace, progress: Progress) -> None:
    pools, rng, drawn = all_examples(workspace, progress), np.random.default_rng(0), []
    for done, examples in enumerate(pools):
        progress("Drawing sub-pools", done, len(pools))
        drawn.append(list(draw_subpools(examples, held_out_estimates(examples), rng)))
    standardise = standardiser(subpool.features[0] for subpools in drawn for subpool in subpools)
    members = [
        fit_fold([each for each in drawn if each[0].examples.pool.fold != fold], standardise, fold, progress)
        for fold in range(FOLDS)
    ]
    whole = [subpools[0] for subpools in drawn]
    estimates = [evaluate(members[s.examples.pool.fold], **s.inputs(slice(None)))["estimates"] for s in whole]
    scales = torch.from_numpy(_calibrated_scales(whole, estimates))
    for member in members:
        member.scales = scales
    save_network("quality", Ensemble(members), ["estimates"], **whole[0].inputs(0))
    print(accuracy_table((s.examples, s.chosen, e[..., :2]) for s, e in zip(whole, estimates, strict=True)))


def draw_subpools(examples: Examples, singles: Floats, rng: np.random.Generator) -> Iterator[Subpool]:
    """The real pool as it is, then others: smaller, mostly poor, without pLDDT, mixed with altered models, flooded."""
    placed_models = [
        Candidate(*parts) for parts in zip(examples.ca, singles, examples.plddt, examples.from_error, strict=True)
    ]
    real = np.flatnonzero(examples.kinds <= Kind.NATIVE)
    yield _subpool(examples, real, [placed_models[k] for k in real], [])
    for _ in range(min(len(placed_models) - 1, 2) + min(len(real) // 3, 24) + any(~np.isnan(examples.plddt[0]))):
        candidates = real if rng.random() < 0.7 else np.arange(len(placed_models))
        size = int(np.exp(rng.uniform(0, np.log(min(len(candidates), 40) + 1))))
        # A lean towards poor models makes the pools in which consensus misleads.
        lean = rng.choice([0, 0, -8, 5]) * examples.gdt_ts[candidates] + rng.gumbel(size=len(candidates))
        chosen = rng.permutation(candidates[np.argsort(-lean)[:size]])
        if size < len(candidates) and rng.random() < 0.2:
            chosen[0] = rng.choice(np.setdiff1d(candidates, chosen))
        hidden = rng.choice([0, 0, 0.3, 1])
        members = [_without_plddt(placed_models[k]) if rng.random() < hidden else placed_models[k] for k in chosen]
        flood = []
        if size > 2 and rng.random() < 0.15:
            copied = members[rng.choice(np.argsort(examples.gdt_ts[chosen[:JUDGED_IN_A_SUBPOOL]])[:3])]
            noise = rng.normal(0, rng.uniform(0.1, 0.8), (rng.integers(5, 30), *copied.ca.shape)).astype(np.float32)
            flood = [replace(copied, ca=copied.ca + shifts) for shifts in noise]
        yield _subpool(examples, chosen[:JUDGED_IN_A_SUBPOOL], members, flood)


def _without_plddt(candidate: Candidate) -> Candidate:
    return replace(candidate, plddt=np.full_like(candidate.plddt, np.nan))


def _subpool(examples: Examples, judged: Ints, members: list[Candidate], flood: list[Candidate]) -> Subpool:
    everyone = members + flood
    by_size = np.argsort([np.nanvar(candidate.ca, axis=0).sum() for candidate in everyone])
    references = choose_references(by_size, totals(examples, np.array([candidate.single for candidate in everyone])))
    panel = ChainPanel([everyone[k] for k in references], examples.ordered)
    evidence = [
        panel.evidence(candidate, panel.references.compare(candidate.ca)) for candidate in members[: len(judged)]
    ]
    return Subpool(examples, judged, np.array(evidence, np.float16))


def fit_fold(
    drawn: Sequence[Sequence[Subpool]], standardise: Standardise, seed: int, progress: Progress
) -> PoolNetwork:
    torch.manual_seed(seed)
    network, rng = PoolNetwork(standardise), np.random.default_rng(seed)
    weights = pool_weights([subpools[0].examples for subpools in drawn])

    def pool_loss(subpools: Sequence[Subpool]) -> Tensor:
        subpool = subpools[0 if rng.random() < 0.3 else int(rng.integers(len(subpools)))]
        rows = rng.permutation(len(subpool.chosen))[: max(3, RESIDUES_A_POOL // len(subpool.examples.ordered))]
        inputs = as_tensors(**subpool.inputs(rows))
        logits = network(**inputs)["logits"]
        result = estimate_loss(logits[..., :2], subpool.examples, subpool.chosen[rows])
        below, above, scale = (inputs["shares"] @ logits[..., 2:].sigmoid()).T
        errors = result.errors
        interval = TAIL * (below + above) + torch.relu(-errors - below) + torch.relu(errors - above)
        loss = result.loss + 2 * interval.mean()
        if len(rows) == 1:
            return loss
        z = (errors - errors.mean()) * (len(rows) / (len(rows) - 1)) ** 0.5 / (scale + 1e-3)
        return loss + 0.03 * (z + 2 * functional.softplus(-z) + (scale + 1e-3).log()).mean()

    def loss(step: int) -> Tensor:
        return sum(pool_loss(drawn[k]) for k in rng.choice(len(drawn), POOLS_A_STEP, p=weights)) / POOLS_A_STEP

    descend(network, loss, STEPS, progress, rate=8e-3, decay=0.3)
    return network


def _calibrated_scales(subpools: Sequence[Subpool], estimates: Sequence[Floats]) -> Floats:
    """A factor for each output. Those of the spreads make them right for pools that the network did not see."""
    ratios, weights = [], []
    for subpool, estimate in zip(subpools, estimates, strict=True):
        examples, count = subpool.examples, len(subpool.chosen)
        errors = examples.gdt_ts[subpool.chosen] - totals(examples, estimate)
        spreads = examples.ordered / examples.ordered.sum() @ estimate[..., 2:]
        within = np.abs(errors - errors.mean()) * np.sqrt(count / (count - 1)) if count > 1 else errors * np.nan
        ratios.append(np.column_stack([-errors, errors, within]) / spreads)
        weights.append(np.full(count, examples.weight / count))
    ratio, weight = np.concatenate(ratios), np.concatenate(weights)
    ends = np.quantile(ratio[:, :2], 1 - TAIL, axis=0, weights=weight, method="inverted_cdf")
    several = ~np.isnan(ratio[:, 2])
    # The mean absolute value of a logistic error is 2 ln 2 times its scale.
    scale = np.average(ratio[several, 2], weights=weight[several]) / (2 * np.log(2))
    return np.array([1, 1, *ends, scale], np.float32)
