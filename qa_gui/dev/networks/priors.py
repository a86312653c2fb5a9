"""The networks that turn a sequence, with or without ESM-2's features, into structural predictions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.dev.networks.layers import SMALL, Outputs, along_chain, dense, normalise
from qa_gui.sequence import DISTANCE_BINS

_SHAPES = 17
_RESIDUE_WIDTH = 96
_PAIR_WIDTHS = (32, 48, 64)
"""For cells of one, two and four residues a side."""


class _ResidueBlock(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.offsets, self.dropout = [step * dilation for step in range(-2, 3)], nn.Dropout(0.1)
        self.mix, self.out = dense(5 * _RESIDUE_WIDTH, _RESIDUE_WIDTH), dense(_RESIDUE_WIDTH, _RESIDUE_WIDTH, SMALL)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.out(self.mix(along_chain(self.dropout(normalise(x)), self.offsets)).relu())


class ResidueNetwork(nn.Module):
    """From `residue_inputs`: the logits of (L, 3) secondary structure, (L, 17) shape and (L,) accessibility.

    `context` is what the pair network is told about each residue.
    """

    def __init__(self, features: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.embed = dense(features, _RESIDUE_WIDTH)
        self.blocks = nn.Sequential(*map(_ResidueBlock, dilations))
        self.chain = dense(_RESIDUE_WIDTH, _RESIDUE_WIDTH, SMALL)
        self.head = dense(_RESIDUE_WIDTH, 3 + _SHAPES + 1, SMALL)

    def forward(self, residues: Tensor) -> Outputs:
        x = normalise(self.blocks(self.embed(residues)))
        x = normalise(x + self.chain(x.mean(dim=0, keepdim=True)))
        secondary, shape, accessibility = self.head(x).split([3, _SHAPES, 1], dim=1)
        context = torch.cat([residues, x], dim=1)
        return {"secondary": secondary, "shape": shape, "accessibility": accessibility.squeeze(1), "context": context}


def _convolution(inputs: int, width: int, size: int, gain: float = 1, stride: int = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, width, size, stride, padding=(size - 1) // 2)
    nn.init.normal_(layer.weight, std=gain / (size * inputs**0.5))
    nn.init.zeros_(layer.bias)
    return layer


class _Local(nn.Module):
    """Like the other parts of the pair network, it takes and gives a (1, width, n, n) map."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _convolution(width, width, 3), _convolution(width, width, 3, 0.3)

    def forward(self, z: Tensor) -> Tensor:
        return z + self.second(self.first(z).relu())


class _Triangle(nn.Module):
    """What the pairs (i, k) and (j, k) say about (i, j). It is how two contacts imply a third distance."""

    def __init__(self, width: int, heads: int = 32) -> None:
        super().__init__()
        self.heads, self.sides, self.out = heads, dense(width, 2 * heads), dense(heads, width, 0.3)

    def forward(self, z: Tensor) -> Tensor:
        cells = normalise((z + z.transpose(2, 3)).permute(0, 2, 3, 1))
        gates, values = self.sides(cells).squeeze(0).permute(2, 0, 1).contiguous().split(self.heads)
        heard = (2 * gates).softmax(dim=2) @ values
        return z + self.out(heard.permute(1, 2, 0))[None].permute(0, 3, 1, 2)


class _Coarser(nn.Module):
    """Passes a map through some layers at half its resolution, where they cost a quarter and see twice as far."""

    def __init__(self, width: int, inner_width: int, *layers: nn.Module) -> None:
        super().__init__()
        self.shrink, self.layers = _convolution(width, inner_width, 2, stride=2), nn.Sequential(*layers)
        self.back = _convolution(inner_width, width, 1, 0.5)

    def forward(self, z: Tensor) -> Tensor:
        return z + functional.interpolate(self.back(self.layers(self.shrink(z))), scale_factor=2.0)


class PairNetwork(nn.Module):
    """The logits of the CA distance's (n, n, DISTANCE_BINS) bins, and of (n, n) strand pairing.

    n is a multiple of PAIR_BLOCK. depth: the number of rounds at the coarsest scale.
    """

    def __init__(self, context_features: int, pair_features: int, depth: int) -> None:
        super().__init__()
        fine, middle, coarse = _PAIR_WIDTHS
        self.ends, self.embed = dense(context_features, 4 * fine, 0.5), dense(pair_features, fine)
        rounds = [layer for _ in range(depth) for layer in (_Triangle(coarse), _Local(coarse))]
        inner = _Local(middle), _Triangle(middle), _Coarser(middle, coarse, *rounds), _Triangle(middle), _Local(middle)
        self.layers = nn.Sequential(_Local(fine), _Coarser(fine, middle, *inner), _Triangle(fine, 12), _Local(fine))
        self.last, self.head = dense(fine, 2 * fine), dense(2 * fine, DISTANCE_BINS + 1, SMALL)

    def forward(self, context: Tensor, pairs: Tensor) -> Outputs:
        first, second, left, right = self.ends(context).split(_PAIR_WIDTHS[0], dim=1)
        z = self.embed(pairs) + first[:, None] + second + left[:, None] * right
        z = self.layers(z[None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(0)
        logits = self.head(self.last(normalise(z + z.transpose(0, 1))).relu())
        distances, pairing = logits.split([DISTANCE_BINS, 1], dim=2)
        return {"distances": distances, "pairing": pairing.squeeze(2)}


class PriorsNetwork(nn.Module):
    """The two fitted networks as one, which gives chances in place of logits. `pairs` are those of the `rows`."""

    def __init__(self, residue_network: ResidueNetwork, pair_network: PairNetwork) -> None:
        super().__init__()
        self.residue_network, self.pair_network = residue_network, pair_network

    def forward(self, residues: Tensor, rows: Tensor, pairs: Tensor) -> Outputs:
        logits = self.residue_network(residues)
        logits |= self.pair_network(functional.embedding(rows, logits["context"]), pairs)
        classes = {name: logits[name].softmax(dim=-1) for name in ("secondary", "shape", "distances")}
        return classes | {name: logits[name].sigmoid() for name in ("accessibility", "pairing")}
