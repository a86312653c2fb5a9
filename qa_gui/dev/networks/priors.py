"""The networks that turn a sequence, with or without ESM-2's features, into structural predictions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qa_gui.dev.networks.layers import SMALL, Outputs, along_chain, dense, normalise
from qa_gui.sequence import DISTANCE_BINS

_SHAPES = 17
_RESIDUE_WIDTH = 96
_PAIR_WIDTH = 32
_PAIR_HEADS = 4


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


class _PairBlock(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.convolve = nn.Conv2d(_PAIR_WIDTH, _PAIR_WIDTH, 3, padding=dilation, dilation=dilation)
        nn.init.kaiming_normal_(self.convolve.weight, nonlinearity="linear")
        nn.init.zeros_(self.convolve.bias)
        self.local, self.heard = dense(_PAIR_WIDTH, _PAIR_WIDTH, SMALL), dense(_PAIR_WIDTH, _PAIR_WIDTH, SMALL)
        self.choose = dense(_PAIR_WIDTH, _PAIR_HEADS)

    def forward(self, z: Tensor) -> Tensor:
        local = self.convolve(normalise(z)[None].permute(0, 3, 1, 2)).relu()
        z = z + self.local(local.permute(0, 2, 3, 1).squeeze(0))
        return z + self._through_neighbours(normalise(z))

    def _through_neighbours(self, z: Tensor) -> Tensor:
        """What i's likely neighbours say about j. It is how two contacts imply a third distance."""
        length = z.shape[0]
        weights = (3 * self.choose(z)).permute(2, 0, 1).softmax(dim=-1)
        values = z.unflatten(2, (_PAIR_HEADS, -1)).permute(2, 0, 1, 3).flatten(2)
        heard = (weights @ values).unflatten(2, (length, -1)).permute(1, 2, 0, 3).reshape(z.shape)
        update = self.heard(heard)
        return update + update.transpose(0, 1)


class PairNetwork(nn.Module):
    """The logits of the CA distance's (n, n, DISTANCE_BINS) bins, and of (n, n) strand pairing."""

    def __init__(self, context_features: int, pair_features: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.ends = nn.ModuleList(dense(context_features, _PAIR_WIDTH) for _ in range(4))
        self.embed = dense(pair_features, _PAIR_WIDTH)
        self.blocks = nn.Sequential(*map(_PairBlock, dilations))
        self.last, self.head = dense(_PAIR_WIDTH, 2 * _PAIR_WIDTH), dense(2 * _PAIR_WIDTH, DISTANCE_BINS + 1, SMALL)

    def forward(self, context: Tensor, pairs: Tensor) -> Outputs:
        first, second, left, right = (end(context) for end in self.ends)
        z = self.embed(pairs) + (first[:, None] / 2 + second / 2 + left[:, None] / 2 * right)
        logits = self.head(self.last(normalise(self.blocks(z))).relu())
        distances, pairing = ((logits + logits.transpose(0, 1)) / 2).split([DISTANCE_BINS, 1], dim=2)
        return {"distances": distances, "pairing": pairing.squeeze(2)}


class PriorsNetwork(nn.Module):
    """The two fitted networks as one, which gives chances in place of logits."""

    def __init__(self, residue_network: ResidueNetwork, pair_network: PairNetwork) -> None:
        super().__init__()
        self.residue_network, self.pair_network = residue_network, pair_network

    def forward(self, residues: Tensor, pairs: Tensor) -> Outputs:
        logits = self.residue_network(residues)
        logits |= self.pair_network(logits["context"], pairs)
        classes = {name: logits[name].softmax(dim=-1) for name in ("secondary", "shape", "distances")}
        return classes | {name: logits[name].sigmoid() for name in ("accessibility", "pairing")}
