"""The evidence in one chain's CA atoms. It is the same whichever other atoms the model has."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.quality.distance_evidence import PAIR_TERMS, distance_evidence
from qa_gui.sequence import PairPriors
from qa_gui.structure import WEIGHTS, Model, angle_triplets, length, log_densities, nearest_others, trace_frames

NEIGHBOURS = 16
ANCHORS = 12
EDGE_GEOMETRY = 24
"""The first features of an edge. They show nothing of either residue's type."""
EDGE_FEATURES = EDGE_GEOMETRY + PAIR_TERMS
TRACE_COLUMNS = {
    "distances": slice(0, 33),
    "burial": slice(33, 41),
    "backbone": slice(41, 48),
    "geometry": slice(48, 50),
}
"""Where each kind of evidence lies among a residue's features."""

_SIDE_CHAIN = np.array([1.7, 0, 1.1], np.float32)
"""Å, in the trace's frame: about where a side chain's middle lies."""
_BEADS = 48
_FARTHEST_NEIGHBOUR = 14.0
_F = np.float32


@dataclass(frozen=True, eq=False)
class TraceEvidence:
    """For n residues. Each has k = NEIGHBOURS edges to the others nearest to it, and spans to some anchors."""

    residues: Floats
    """(n, 50), NaN where unknown."""
    neighbours: Ints
    """(n, k)."""
    weights: Floats
    """(n, k): they fade to 0 at the edge, so that no neighbour enters abruptly."""
    edges: Floats
    """(n, k, EDGE_FEATURES)."""
    anchors: Ints
    """(1, anchors): residues that are spread evenly over the ordered part."""
    spans: Floats
    """(n, anchors, 4): how far the anchor is in space and in the chain, and how loosely the two are held together."""


def trace_evidence(
    chain: Model, pairs: PairPriors, shape: Floats, ordered: Floats, anchors: Ints | None
) -> TraceEvidence:
    """chain: its positions count from its own start. shape and ordered: the predictions for all of those."""
    ca, position, count = chain.ca, chain.position, len(chain)
    bead = np.arange(count) * min(_BEADS, -(-count // 3)) // count
    distances = distance_evidence(ca, position, pairs, ordered, bead)
    shares = ordered[position] / ordered[position].sum()
    if anchors is None:
        anchors = np.searchsorted(shares.cumsum(), (np.arange(ANCHORS) + 0.5) / ANCHORS)
    slack = _slack(distances.links)
    spans = np.empty((count, len(anchors), 4), np.float32)
    spans[..., 0] = np.log(length(ca[:, None] - ca[anchors]) + 4) * 2 - 6
    spans[..., 1] = np.log(np.abs(position[:, None] - position[anchors]) + _F(3)) - 3.5
    spans[..., 2:] = slack[:, bead[anchors]][bead]
    looseness = (np.bincount(bead, shares) @ slack)[bead]
    radius = length(ca - shares @ ca) + 2
    gyration = np.sqrt(shares @ radius**2)
    compactness = [np.log(radius), radius / gyration, np.full(count, np.log(gyration / count**0.38))]
    agreement, crowding = distances.residues[:, :-4], distances.residues[:, -4:]
    columns = [agreement, looseness[:, 1], looseness[:, 0], crowding, *compactness, *_shape(chain, shape[position])]

    neighbours, weights, edges = _surroundings(chain)
    edges[..., EDGE_GEOMETRY:] = distances.pairs.take(pairs.cells(position[:, None], position[neighbours]), axis=0)
    residues = np.column_stack(columns).astype(np.float32)
    return TraceEvidence(residues, neighbours, weights, edges, anchors[None], spans)


def _slack(links: Floats) -> Floats:
    """(beads, beads, 2): the log of how far two beads move against each other, if each of the links is a spring.

    This is a Gaussian network model (Bahar et al. 1997). It shows hinges, and the domains that few contacts place.
    """
    springs = (links.sum(axis=2) + 0.02)[..., None] * np.eye(links.shape[1]) - links
    motion = np.linalg.inv(springs)
    own = motion.diagonal(axis1=1, axis2=2)
    return np.log(own[:, :, None] + own[:, None] - 2 * motion + 0.02).transpose(1, 2, 0).astype(np.float32) + 2


def _shape(chain: Model, expected_letters: Floats) -> list[Array]:
    """The angles along the trace, how usual and how expected they are, and the strain in its steps."""
    triplets = angle_triplets(chain)
    densities = np.exp(log_densities(triplets).clip(min=-20))
    expected, usual = np.vecdot(densities, expected_letters), densities @ WEIGHTS
    bend, turn, next_bend = triplets.T
    angles = [bend, np.cos(turn), np.sin(turn), next_bend]
    odds = [np.log(usual + 1e-3), np.log((expected + 1e-3) / (usual + 1e-3))]
    follows = np.diff(chain.position, prepend=0 if chain.position[0] > 1 else -2) == 1
    stretch = np.where(follows, length(chain.ca - np.roll(chain.ca, 1, axis=0)) - _F(3.8), np.nan)
    beside_gap = np.diff(chain.position, prepend=-1) + np.diff(chain.position, append=chain.position[-1] + 1) > 2
    return [*angles, *odds, beside_gap, np.tanh(stretch / 0.15), np.log(np.abs(stretch).clip(max=10) + 0.05)]


def _surroundings(chain: Model) -> tuple[Ints, Floats, Floats]:
    ca, axes = chain.ca, trace_frames(chain)
    sides = ca + _SIDE_CHAIN @ axes
    # In a very short chain, a residue fills its list with itself, at no weight.
    neighbours = np.repeat(np.arange(len(ca))[:, None], NEIGHBOURS, axis=1)
    found = min(NEIGHBOURS, len(ca) - 1)
    neighbours[:, :found] = nearest_others(sides, found)
    weights = np.zeros(neighbours.shape, np.float32)
    edges = np.zeros((*neighbours.shape, EDGE_FEATURES), np.float32)
    _describe_edges(ca, sides, axes, chain.position, neighbours, found, weights, edges)
    return neighbours, weights, edges


@kernel
def _describe_edges(
    ca: Floats,
    sides: Floats,
    axes: Floats,
    position: Ints,
    neighbours: Ints,
    found: int,
    weights: Floats,
    edges: Floats,
) -> None:
    """Each residue of a pair in the other's frame, two of the neighbour's axes, their distances and separation."""
    for i in range(len(ca)):
        reach = _F(0)
        for k in range(found - 1, -1, -1):
            j, edge = np.uint32(neighbours[i, k]), edges[i, k]
            x, y, z = ca[j, 0] - ca[i, 0], ca[j, 1] - ca[i, 1], ca[j, 2] - ca[i, 2]
            u, v, w = sides[j, 0] - sides[i, 0], sides[j, 1] - sides[i, 1], sides[j, 2] - sides[i, 2]
            between, apart = np.sqrt(x * x + y * y + z * z), np.sqrt(u * u + v * v + w * w)
            if k == found - 1:
                reach = apart if apart < _F(_FARTHEST_NEIGHBOUR) and found == NEIGHBOURS else _F(_FARTHEST_NEIGHBOUR)
            if not apart < reach:
                continue
            weights[i, k] = (reach - apart if reach - apart < _F(1) else _F(1)) / _F(6)
            for axis in range(3):
                p, q, r = axes[i, axis, 0], axes[i, axis, 1], axes[i, axis, 2]
                edge[axis] = (x * p + y * q + z * r) / _F(4)
                edge[3 + axis] = (x * axes[j, axis, 0] + y * axes[j, axis, 1] + z * axes[j, axis, 2]) / _F(-4)
                edge[6 + axis] = axes[j, 0, 0] * p + axes[j, 0, 1] * q + axes[j, 0, 2] * r
                edge[9 + axis] = axes[j, 1, 0] * p + axes[j, 1, 1] * q + axes[j, 1, 2] * r
            edge[12], edge[13] = between / _F(2) - _F(3.5), apart / _F(2) - _F(3.5)
            edge[14] = _F(5.5) - apart if apart < _F(5.5) else _F(0)
            step = position[j] - position[i]
            if abs(step) > 4:
                edge[15] = np.log(_F(abs(step))) / _F(3)
            else:
                edge[20 + step - (step > 0)] = 1.5
