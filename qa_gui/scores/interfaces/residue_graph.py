"""Residues with their neighbours, as the network `interface_residues` reads them.

It guesses each residue's type, so nothing about a residue's own side chain may enter its edges.
"""

import math
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.structure import CA, CB, Model, N, O, close_pairs, ideal_cb, length, residue_frames

REACH = 11.0
"""Å between CB atoms: a neighbour counts for less and less over the last 2 Å of this."""
SEPARATIONS = 11
"""From four places before a residue to four after it; further off; or in the partner."""

_TIP = CB + 1
"""A point beyond CB, about where a side chain's middle is."""
_MEASURED = np.array(
    [(CB, CB), (_TIP, _TIP), (CA, CA), (CB, CA), (CA, CB), (_TIP, O), (_TIP, N), (O, _TIP), (N, O), (O, N)]
)
"""A point of the residue, and one of its neighbour."""
_KNOTS = 4
_PROBES = np.array(
    [
        [-2.97, -1.01, -1.38],
        [0.03, 0.14, -3.43],
        [0.21, -3.11, -1.44],
        [-0.53, -0.77, -1.21],
        [-1.74, -2.53, -3.98],
    ],
    np.float32,
)
"""Å, in a residue's frame: where its side chain would reach in each rotamer, its CB, and a long one's end."""
BACKBONE_WIDTH = 12 + _KNOTS * len(_MEASURED)
SIDE_CHAIN_WIDTH = 3 * (len(_PROBES) + 2) + 7


@dataclass(frozen=True, eq=False)
class ResidueGraph:
    """n residues, each with an edge to every neighbour."""

    rows: Ints
    """(n,)."""
    inputs: dict[str, Array]

    @property
    def touch(self) -> Floats:
        """(n,), 0 to 1: how far each residue is part of the interface."""
        neighbours = np.bincount(self.inputs["sums"], self.inputs["weights"], 2 * len(self.rows))[1::2]
        return neighbours / (neighbours + 3)


class Neighbourhoods:
    """Which residues of a model are near which. The model has a whole backbone."""

    def __init__(self, model: Model) -> None:
        self._model, self._axes = model, residue_frames(model.xyz)
        cb = ideal_cb(model.xyz)
        self._points = np.concatenate([model.xyz[:, :CB], cb[:, None], (2 * cb - model.xyz[:, CA])[:, None]], axis=1)
        self._probes = np.concatenate([model.xyz[:, CA, None] + _PROBES @ self._axes, model.xyz[:, [O, N]]], axis=1)
        self._ends = model.present.cumprod(axis=1).sum(axis=1)
        self._pairs = np.array(close_pairs(cb, REACH))
        self._weights = ((REACH - length(np.subtract(*cb.take(self._pairs, axis=0)))) / 2).clip(0, 1)

    def of_interface(self, chains: tuple[int, int]) -> ResidueGraph:
        """The residues of two chains that have the other well within reach. A third chain counts as their own."""
        one, other = self._model.chain[self._pairs]
        across = (one == chains[0]) & (other == chains[1])
        chosen = np.zeros(len(self._model), bool)
        chosen[self._pairs[:, across & (self._weights > 0.5)]] = True
        return self._graph(chosen, across)

    def of_residues(self, chosen: Bools) -> ResidueGraph:
        """chosen: (L,). No chain counts as a partner."""
        return self._graph(chosen, np.zeros(self._pairs.shape[1], bool))

    def _graph(self, chosen: Bools, across: Bools) -> ResidueGraph:
        model, (forth, back) = self._model, chosen[self._pairs]
        first, second = np.concatenate([self._pairs[:, forth], self._pairs[::-1, back]], axis=1)
        across, rows = np.concatenate([across[forth], across[back]]), np.flatnonzero(chosen)

        backbone = np.empty((len(first), BACKBONE_WIDTH), np.float32)
        _describe_backbones(self._points, self._axes, first, second, _MEASURED, backbone)
        side_chains = np.zeros((len(first), SIDE_CHAIN_WIDTH), np.float32)
        _describe_side_chains(model.xyz, self._ends, self._probes, self._axes, first, second, side_chains)
        offsets = model.position[second] - model.position[first]
        is_close = (np.abs(offsets) <= 4) & (model.chain[first] == model.chain[second])
        separations = np.where(is_close, offsets + 4, SEPARATIONS - 2 + across)
        inputs = {
            "backbone": backbone,
            "side_chains": side_chains,
            "neighbours": model.types[second] + 20 * separations,
            "weights": np.concatenate([self._weights[forth], self._weights[back]]),
            "sums": 2 * (chosen.cumsum() - 1)[first] + across,
            "types": model.types[rows].astype(np.int64),
        }
        return ResidueGraph(rows, inputs)


@kernel
def _describe_backbones(points: Floats, axes: Floats, first: Ints, second: Ints, measured: Ints, out: Floats) -> None:
    """The neighbour's place and axes in the residue's frame, then each measured distance spread over its knots."""
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    for edge in range(len(first)):
        i, j = np.uint32(first[edge]), np.uint32(second[edge])
        x, y = points[j, CB, 0] - points[i, CB, 0], points[j, CB, 1] - points[i, CB, 1]
        z = points[j, CB, 2] - points[i, CB, 2]
        for a in range(3):
            u, v, w = axes[i, a, 0], axes[i, a, 1], axes[i, a, 2]
            out[edge, a] = (u * x + v * y + w * z) / 4
            for b in range(3):
                out[edge, 3 + 3 * a + b] = u * axes[j, b, 0] + v * axes[j, b, 1] + w * axes[j, b, 2]
        for pair in range(len(measured)):
            p, q = np.uint32(measured[pair, 0]), np.uint32(measured[pair, 1])
            x, y = points[j, q, 0] - points[i, p, 0], points[j, q, 1] - points[i, p, 1]
            z = points[j, q, 2] - points[i, p, 2]
            place = max((math.sqrt(x * x + y * y + z * z) - np.float32(2.5)) / two, -one)
            for knot in range(_KNOTS):
                height = one - abs(place - np.float32(knot)) if knot else one - place
                out[edge, 12 + _KNOTS * pair + knot] = two * max(height, zero)


@kernel
def _describe_side_chains(
    xyz: Floats, ends: Ints, probes: Floats, axes: Floats, first: Ints, second: Ints, out: Floats
) -> None:
    """How close the neighbour's side chain comes to each probe, then where its last atom is. Zeros if it has none."""
    for edge in range(len(first)):
        i, j = np.uint32(first[edge]), np.uint32(second[edge])
        if ends[j] <= CB + 1:
            continue
        for p in range(probes.shape[1]):
            least = np.float32(100)
            for slot in range(CB + 1, ends[j]):
                x, y = xyz[j, slot, 0] - probes[i, p, 0], xyz[j, slot, 1] - probes[i, p, 1]
                z = xyz[j, slot, 2] - probes[i, p, 2]
                least = min(least, x * x + y * y + z * z)
            distance = math.sqrt(least)
            out[edge, 3 * p] = min(max(3.7 - distance, 0), 2)
            out[edge, 3 * p + 1] = min(max(5 - distance, 0), 2)
            out[edge, 3 * p + 2] = min(max(7.5 - distance, 0) / 2, 2)
        last, column = ends[j] - 1, 3 * probes.shape[1]
        x, y = xyz[j, last, 0] - probes[i, 3, 0], xyz[j, last, 1] - probes[i, 3, 1]
        z = xyz[j, last, 2] - probes[i, 3, 2]
        for a in range(3):
            along = axes[i, a, 0] * x + axes[i, a, 1] * y + axes[i, a, 2] * z
            out[edge, column + a], out[edge, column + 3 + a] = along / 5, along * 12 / (x * x + y * y + z * z + 6)
        out[edge, column + 6] = 1
