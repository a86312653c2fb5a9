"""Fits the network that turns an interface's evidence into a distribution of DockQ, and what follows from that.

Every pool is seen with less and less to go on, always with its true labels, so that each kind of input is calibrated.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import minimize_scalar, nnls
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Bools, Floats
from qa_gui.dev.networks import InterfaceNetwork, evaluate, save_network
from qa_gui.dev.training.complexes import FOLDS
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.interface_examples import ComplexExamples, complex_examples
from qa_gui.matching import match_chains
from qa_gui.progress import Progress
from qa_gui.scores.interfaces import (
    EVIDENCE,
    LEVELS,
    OF_POOL,
    OF_PREDICTOR,
    OF_SIDE_FILES,
    PLDDT_POWER,
    Estimates,
    LeadingPoses,
    SiteEvidence,
    estimate_interfaces,
    estimate_models,
    site_evidence,
    weakest_links,
    with_errors,
    without_pool,
)
from qa_gui.scores.quality import chances_of_best
from qa_gui.storage import save_parameters
from qa_gui.structure import ACCEPTABLE_DOCKQ, find_interfaces, lddt

_TELLING_SPAN = 0.1
"""In a pool whose DockQ spans less, it hardly matters which model is first."""
_WRONG_WEIGHT = 1.5
"""The labelled targets are old, and the predictors may have seen them. On new ones, more models are wrong."""
_OTHER_LINKS = 0.25
"""The weight of an interface that is not its model's weakest link."""
_MONOMER_PLDDT = (0.7, 0.97)
_WITHOUT_ESM = 0.25
"""The share of models whose residues are judged without ESM-2."""


@dataclass(frozen=True)
class Setting:
    """What a user might bring of a pool."""

    weight: float
    view: str = "whole"
    lacks: tuple[str, ...] = ()
    alone: bool = False
    of_monomers: bool = False
    """Whether a pool with no pLDDT gets a high one, as when predicted chains are docked. Other pools are left out."""

    def suits(self, examples: ComplexExamples) -> bool:
        return not self.of_monomers or bool(np.isnan(examples.evidence["confidence"]).all())


SETTINGS = {
    "as it is": Setting(0.3),
    "one model": Setting(0.12, alone=True),
    "no side files": Setting(0.08, lacks=OF_SIDE_FILES),
    "no pLDDT": Setting(0.04, lacks=("plddt",)),
    "no confidence": Setting(0.06, lacks=OF_PREDICTOR),
    "single": Setting(0.1, lacks=OF_PREDICTOR, alone=True),
    "monomers": Setting(0.025, of_monomers=True),
    "monomers, one model": Setting(0.02, "repacked", alone=True, of_monomers=True),
    "repacked": Setting(0.1, "repacked"),
    "repacked, single": Setting(0.06, "repacked", OF_PREDICTOR, alone=True),
    "backbone": Setting(0.04, "backbone"),
    "backbone, single": Setting(0.03, "backbone", OF_PREDICTOR, alone=True),
    "trace": Setting(0.04, "trace", OF_SIDE_FILES),
    "trace, single": Setting(0.03, "trace", OF_PREDICTOR, alone=True),
}


@dataclass(frozen=True, eq=False)
class Case:
    """One pool in one setting."""

    examples: ComplexExamples
    setting: Setting
    evidence: Floats
    """(M, C, C, EVIDENCE)."""
    sites: Floats | None = None

    def estimates(self, network: InterfaceNetwork) -> tuple[Estimates, Estimates]:
        """For its interfaces, and for its models."""
        pairs = estimate_interfaces(self.evidence, lambda rows: evaluate(network, evidence=rows)["reached"])
        return pairs, estimate_models(pairs, self.examples.evidence["plausibility"])


def fit(workspace: Workspace, progress: Progress) -> None:
    examples = complex_examples(workspace, progress)
    cases = [_case(each, setting) for each in examples for setting in SETTINGS.values() if setting.suits(each)]
    plain = [case for case in cases if case.setting is SETTINGS["as it is"]]
    dimers = [case for case in plain if len(case.examples.pool.target.sequences) == 2]
    rows, of_dimers = (np.concatenate([_labelled_rows(case, None)[0] for case in each]) for each in (plain, dimers))
    network = InterfaceNetwork(rows, of_dimers)
    # Which link is the weakest, and what the pool says, both depend on the estimates themselves.
    for done in range(3):
        progress("Fitting", done, 3)
        cases = [_with_pool(case, network) for case in cases] if done else cases
        table = [_labelled_rows(case, network) for case in cases]
        _minimise(network, table)
    save_network("interface", network, ["reached"], evidence=rows)

    folds = []
    for fold in range(FOLDS):
        progress("Cross-validating", fold, FOLDS)
        folds.append(copy.deepcopy(network))
        _minimise(
            folds[-1], [part for part, case in zip(table, cases, strict=True) if case.examples.labelled.fold != fold]
        )
    held_out = {case: case.estimates(folds[case.examples.labelled.fold]) for case in cases}
    print("\n".join(_report(held_out)), flush=True)

    whole = {case: found for case, found in held_out.items() if case.setting is SETTINGS["as it is"]}
    typical = np.where(np.isin(EVIDENCE, OF_POOL), 0, np.nanmean(rows, axis=0))
    save_parameters("interface", {"typical": typical, "error_scale": _error_scale(whole), **_site_weights(whole)})


def _case(examples: ComplexExamples, setting: Setting) -> Case:
    evidence = without_pool(examples.evidence[setting.view], examples.evidence["confidence"])
    if setting.of_monomers:
        plddt = np.random.default_rng(examples.labelled.family).uniform(*_MONOMER_PLDDT)
        evidence[..., EVIDENCE.index("plddt")] = plddt**PLDDT_POWER
    return Case(examples, setting, np.where(np.isin(EVIDENCE, setting.lacks), np.nan, evidence))


def _with_pool(case: Case, network: InterfaceNetwork) -> Case:
    if case.setting.alone:
        return case
    case, pool = _case(case.examples, case.setting), case.examples.pool
    pairs, models = case.estimates(network)
    leaders = LeadingPoses(pool.target, pool.entries, pairs.correct, models.correct)
    for index, entry in enumerate(pool.entries):
        case.evidence[index, ..., -len(OF_POOL) :] = leaders.evidence(entry.model, pairs.correct[index])
    return replace(case, sites=leaders.sites())


def _labelled_rows(case: Case, network: InterfaceNetwork | None) -> tuple[Floats, Floats, Floats]:
    """Evidence, DockQ and weight. The link that the network holds weakest stands for the model."""
    examples = case.examples
    truth, weights = examples.pairs.copy(), np.full(examples.pairs.shape, _OTHER_LINKS)
    if network is not None:
        links = np.arange(len(truth)), *np.sort(weakest_links(case.estimates(network)[0].expected), axis=0)
        truth[links], weights[links] = examples.weakest, 1
    used = np.triu(~np.isnan(truth + case.evidence[..., 0]))
    weights[truth < ACCEPTABLE_DOCKQ] *= _WRONG_WEIGHT
    return case.evidence[used], truth[used], weights[used] * examples.weight * case.setting.weight


def _minimise(network: InterfaceNetwork, table: Sequence[tuple[Floats, Floats, Floats]]) -> None:
    evidence, truth, weights = (torch.from_numpy(np.concatenate(parts)).float() for parts in zip(*table, strict=True))
    reached, levels = torch.from_numpy(LEVELS.searchsorted(truth.numpy(), "right"))[:, None], torch.arange(len(LEVELS))
    signs, counted = torch.where(levels < reached, -1, 1), weights[:, None] * (levels <= reached)
    optimiser = torch.optim.LBFGS(network.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = (functional.softplus(signs * network(evidence)["logits"]) * counted).sum() + network.penalty()
        total.backward()
        return total

    optimiser.step(loss)


_Found = dict[Case, tuple[Estimates, Estimates]]


def _error_scale(found: _Found) -> float:
    """The one that gives the best models the highest chances of being so."""
    pools = [
        (models.expected, case.examples.weakest.argmax())
        for case, (_, models) in found.items()
        if np.ptp(case.examples.weakest) >= _TELLING_SPAN
    ]

    def surprise(scale: float) -> float:
        chances = [chances_of_best(*with_errors(each, scale))[best] for each, best in pools]
        return float(-np.log(np.add(chances, 1e-3)).sum())

    return float(minimize_scalar(surprise, bounds=(0.01, 1), options={"xatol": 0.005}).x)


def _site_weights(found: _Found) -> dict[str, Floats]:
    evidence, rows = zip(*_site_examples(found), strict=True)
    bound, lost, in_right, weights = np.concatenate(rows, axis=1)
    features = np.concatenate([each.features for each in evidence], dtype=np.float32)
    regression = LogisticRegression(C=0.3, fit_intercept=False, solver="newton-cholesky")
    parts = in_right == 0, in_right == 1
    site_weights = np.array([regression.fit(features[part], bound[part], weights[part]).coef_[0] for part in parts])
    ways = np.concatenate([each.ways_to_lose(each.chances(site_weights)[0]) for each in evidence])
    return {"site_weights": site_weights, "loss_weights": nnls(ways * weights[:, None] ** 0.5, lost * weights**0.5)[0]}


def _site_examples(found: _Found) -> Iterator[tuple[SiteEvidence, Floats]]:
    """For a few models of each pool, the evidence and (4, L) labels.

    Those are whether a residue is in the true interface, its lDDT-CA lost across chains, whether its interface is
    right, and its weight.
    """
    rng = np.random.default_rng(0)
    for case, (pairs, models) in found.items():
        examples, pool = case.examples, case.examples.pool
        if pool.native is None or case.sites is None:
            continue
        stride = max(1, len(pool) // 4)
        for index in range(0, len(pool), stride):
            model = pool.entries[index].model
            native = match_chains(pool.native, model, pool.target)
            site = [position for each in find_interfaces(native) for position in native.position[each.rows]]
            chains = [[each.take(each.chain == chain) for each in (model, native)] for chain in np.unique(model.chain)]
            own = np.hstack([lddt(*chain).residues for chain in chains])
            lost = np.nan_to_num(1 - lddt(model, native).residues / np.maximum(own, 0.05))
            embedding = None if rng.random() < _WITHOUT_ESM else examples.embedding
            evidence = site_evidence(model, embedding, case.sites, pairs[index], models[index])
            # A wrong model may have a right interface too, as between an antibody's own chains.
            in_right = (examples.weakest[index] >= ACCEPTABLE_DOCKQ) | (evidence.correct > 0.9)
            weights = np.where(own > 0.5, examples.weight * stride, 0)
            yield evidence, np.array([np.isin(model.position, site), lost, in_right, weights])


def _report(found: _Found) -> Iterator[str]:
    """A table of the held-out figures, by which to choose between designs."""
    parts: dict[str, Callable[[ComplexExamples], bool]] = {
        "predicted": lambda each: each.labelled.kind == "predicted",
        " antibodies": lambda each: each.labelled.kind == "predicted" and each.labelled.has_antibody,
        " others": lambda each: each.labelled.kind == "predicted" and not each.labelled.has_antibody,
        "docked": lambda each: each.labelled.kind == "docked",
        "peptides": lambda each: each.labelled.kind == "peptides",
    }
    yield f"{'Held out':32}   auroc    loss   error    bias  fooled covered   brier"
    for name, setting in SETTINGS.items():
        for part, holds in parts.items():
            pools = [
                (case.examples.weakest, m)
                for case, (_, m) in found.items()
                if case.setting is setting and holds(case.examples)
            ]
            if pools:
                yield f"{name:20}{part:12}" + "".join(f"{figure:8.3f}" for figure in _figures(pools))


def _figures(pools: Sequence[tuple[Floats, Estimates]]) -> list[float]:
    truth, expected, low, high, correct = np.concatenate(
        [[true, *vars(found).values()] for true, found in pools], axis=1
    )
    right: Bools = truth >= ACCEPTABLE_DOCKQ
    losses = [true.max() - true[found.expected.argmax()] for true, found in pools if np.ptp(true) >= _TELLING_SPAN]
    return [
        roc_auc_score(right, expected),
        np.mean(losses) if losses else np.nan,
        np.abs(expected - truth).mean(),
        (expected - truth).mean(),
        (correct[~right] >= 0.8).mean(),
        ((low <= truth) & (truth <= high)).mean(),
        ((correct - right) ** 2).mean(),
    ]
