"""A map of the pool and its clusters, at a cost linear in pool size.

A chain is described by the logarithms of its CA distances, among a bounded sample of residues. A complex is described
by where its other chains lie once its longest is superposed, so that its clusters are binding modes. A bounded sample
of models, the landmarks, sets the map's axes and the clusters' centres, and every model is then placed against those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.matching import match_chains
from qa_gui.progress import Progress, silent
from qa_gui.scores.agreement.consensus import distinct_models, evenly
from qa_gui.structure import Model, Target, superpose

_MOST_CLUSTERS = 50
_LANDMARKS = 256
_RESIDUES = 64
_AXES = 24
_BATCH = 128
_SHORTEST_DISTANCE = 4.0
"""Å, added to each distance so that close residues do not outweigh the rest."""
_RADIUS_QUANTILE, _RADIUS_RANGE = 0.15, (0.03, 0.16)
"""A cluster's core reaches as far as this share of landmark pairs lie apart, within these limits."""
_FEW_AND_MANY = 5, 30
"""Landmarks."""
_MODE_UNIT, _MODE_RADIUS = 50.0, 0.11
"""A complex's coordinates count in units of this many Å. A binding mode's partners then lie within about 8 Å RMSD of
its centre's, which is a little inside CAPRI's 10 Å for an acceptable pose."""
_MODE_RESIDUES = 8, 32
"""The fewest and the most of one chain."""
_STEADY_SAMPLE = 32
"""Landmarks, by which a chain's steadier residues are known."""
_OUTSKIRTS = 1.5
"""In core radii: how far a cluster's members may lie, and how near another's centre may not."""


@dataclass(frozen=True, eq=False)
class PoolMap:
    xy: Floats
    """(M, 2): the two main axes of variation. Models 0.1 apart differ by about 10% in their CA distances, and
    complexes by 5 Å in where their partners lie."""
    clusters: Ints
    """(M,): 0 for the largest cluster, and so on; -1 for a model that is in none."""
    representatives: Ints
    """(clusters,): the model at the heart of each."""

    @property
    def sizes(self) -> Ints:
        """(clusters,)."""
        return np.bincount(self.clusters[self.clusters >= 0])


def map_pool(target: Target, models: Sequence[Model], progress: Progress = silent) -> PoolMap:
    """Map and cluster placed models. Neither their order nor their orientation changes the result."""
    landmarks = evenly(distinct_models(models), _LANDMARKS)
    points = _embed(target, models, landmarks, progress)
    between = _distances(points[landmarks], points[landmarks])
    radius = _MODE_RADIUS if len(target.sequences) > 1 else _shape_radius(between)
    centres = landmarks[_centres(between / radius)]
    to_centres = _distances(points, points[centres])
    nearest, inside = to_centres.argmin(axis=1), to_centres.min(axis=1) < _OUTSKIRTS * radius
    by_size = np.argsort(-np.bincount(nearest[inside]), kind="stable")
    return PoolMap(points[:, :2], np.where(inside, np.argsort(by_size)[nearest], -1), centres[by_size])


def _shape_radius(between: Floats) -> float:
    """Among a few models the closest pairs say nothing of what is close, so the limit is tighter."""
    pairs = between[np.triu_indices(len(between), 1)]
    widest = np.interp(len(between), _FEW_AND_MANY, (2 * _RADIUS_RANGE[0], _RADIUS_RANGE[1]))
    return float(np.clip(np.quantile(pairs, _RADIUS_QUANTILE) if len(pairs) else 0, _RADIUS_RANGE[0], widest))


def _embed(target: Target, models: Sequence[Model], landmarks: Ints, progress: Progress) -> Floats:
    """(M, _AXES + 1): each model on the landmarks' principal axes, and then its distance from their span."""
    typical = max((models[index] for index in np.roll(landmarks, len(landmarks) // 2)), key=len)
    choose = _describe_placement if len(target.sequences) > 1 else _describe_shape
    features = choose(target, [models[index] for index in landmarks], typical)

    def describe(indices: Ints) -> Floats:
        matched = (match_chains(models[index], typical, target) for index in indices)
        return features(np.array([target.spread(model, model.ca) for model in matched]))

    progress("Mapping the pool", 0, len(models))
    known = describe(landmarks).astype(float)
    mean = np.nansum(known, axis=0) / np.maximum(np.isfinite(known).sum(axis=0), 1)
    counts = np.isfinite(known).sum(axis=1)
    donors = np.nan_to_num(known - mean)[counts == counts.max()]
    axes = _principal_axes(_completed(known - mean, donors))
    points = np.empty((len(models), _AXES + 1))
    for start in range(0, len(models), _BATCH):
        progress("Mapping the pool", start, len(models))
        batch = np.arange(start, min(start + _BATCH, len(models)))
        offsets = _completed(describe(batch) - mean, donors)
        along = offsets @ axes
        beyond = np.square(offsets).sum(axis=1) - np.square(along).sum(axis=1)
        points[batch] = np.column_stack([along, np.sqrt(beyond.clip(min=0))])
    return points / np.sqrt(max(len(mean), 1))


def _describe_shape(target: Target, landmarks: Sequence[Model], typical: Model) -> Callable[[Floats], Floats]:
    """A function from (M, N, 3) CA atoms to (M, features), NaN where a model lacks one."""
    coverage = np.bincount(np.concatenate([model.position for model in landmarks]))
    residues = evenly(np.flatnonzero(coverage >= coverage.max() / 2), _RESIDUES)
    first, second = np.triu_indices(len(residues), 1)

    def features(ca: Floats) -> Floats:
        ca = ca[:, residues].T
        return np.log(np.sqrt(np.square(ca[:, first] - ca[:, second]).sum(axis=0)) + _SHORTEST_DISTANCE).T

    return features


def _describe_placement(target: Target, landmarks: Sequence[Model], typical: Model) -> Callable[[Floats], Floats]:
    """The same for a complex."""
    residues = _steady_residues(target, [landmarks[at] for at in evenly(np.arange(len(landmarks)), _STEADY_SAMPLE)])
    is_anchor = target.chain[residues] == np.bincount(typical.chain).argmax()
    anchors, partners = residues[is_anchor], residues[~is_anchor]
    fixed = target.spread(typical, typical.ca)[anchors]

    def placed(ca: Floats) -> Floats:
        known = np.isfinite(ca[anchors, 0] + fixed[:, 0])
        move = superpose(ca[anchors[known]], fixed[known]) if known.sum() >= 3 else None
        return move.apply(ca[partners]).ravel() if move else np.full(3 * len(partners), np.nan)

    return lambda ca: np.array([placed(each) for each in ca]) * 3**0.5 / _MODE_UNIT


def _steady_residues(target: Target, models: Sequence[Model]) -> Ints:
    """A sample of each chain, from the half whose distances within it vary least. A loose tail is no binding mode."""
    ca = np.array([target.spread(model, model.ca) for model in models])
    count, chosen = int(np.clip(_RESIDUES // len(target.sequences), *_MODE_RESIDUES)), []
    for chain in target.chain_slices:
        coverage = np.isfinite(ca[:, chain, 0]).sum(axis=0)
        sample = chain.start + evenly(np.flatnonzero(coverage >= coverage.max() / 2), _RESIDUES)
        within = np.ma.masked_invalid(np.linalg.norm(ca[:, sample, None] - ca[:, None, sample], axis=-1))
        spread = np.median(within.std(axis=0).filled(np.inf), axis=1).round(2)
        chosen.append(evenly(sample[spread <= np.median(spread)], count))
    return np.concatenate(chosen)


def _completed(offsets: Floats, donors: Floats) -> Floats:
    """A partial model borrows the distances that it lacks from the donor that is most like it in the others."""
    partial = np.flatnonzero(np.isnan(offsets).any(axis=1))
    if len(partial):
        known, filled = np.isfinite(offsets[partial]), np.nan_to_num(offsets[partial])
        nearest = (known @ np.square(donors).T - 2 * filled @ donors.T).round(4).argmin(axis=1)
        offsets[partial] = np.where(known, filled, donors[nearest])
    return offsets


def _principal_axes(offsets: Floats) -> Floats:
    """(features, _AXES) unit columns, or zeros where the landmarks span fewer. Each points to its farthest landmark."""
    variances, scores = np.linalg.eigh(offsets @ offsets.T)
    variances, scores = variances[::-1][:_AXES], scores[:, ::-1][:, :_AXES]
    farthest = scores[np.abs(scores).round(3).argmax(axis=0), np.arange(len(variances))]
    axes = offsets.T @ scores * np.where(variances > 1e-6, np.sign(farthest) / np.sqrt(variances.clip(min=1e-6)), 0)
    return np.pad(axes, ((0, 0), (0, _AXES - len(variances))))


def _distances(points: Floats, others: Floats) -> Floats:
    squares = np.square(points).sum(axis=1, keepdims=True) + np.square(others).sum(axis=1) - 2 * points @ others.T
    return np.sqrt(squares.clip(min=0))


def _centres(between: Floats) -> list[int]:
    """The landmark in the densest place, then the densest of those that lie beyond its cluster, and so on."""
    closeness, free = np.exp(-np.square(between)), np.ones(len(between), bool)
    centres: list[int] = []
    while free.any() and len(centres) < _MOST_CLUSTERS:
        centres.append(int((free * (closeness @ free)).round(6).argmax()))
        free &= between[centres[-1]] >= _OUTSKIRTS
    return centres
