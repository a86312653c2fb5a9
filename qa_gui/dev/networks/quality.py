"""The networks of `scores.quality`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.dev.networks.layers import SMALL, Outputs, Standardise, along_chain, dense, normalise

_WIDTH = 32
_MESSAGE = 12
_SPREAD_OFFSET = -2.5


class OrderNetwork(nn.Module):
    """Each residue's chance of being ordered, from one chain's (L, features) evidence."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.embed, self.chain = dense(features, 12), dense(12, 12, SMALL)
        self.windows = nn.ModuleList([dense(5 * 12, 12), dense(5 * 12, 12)])
        self.dropout, self.head = nn.Dropout(0.1), dense(12, 1, SMALL)

    def forward(self, evidence: Tensor) -> Outputs:
        x = self.embed(evidence).relu()
        x = x - self.chain(x.mean(dim=0, keepdim=True))
        for window, offsets in zip(self.windows, [(-2, -1, 0, 1, 2), (-10, -5, 0, 5, 10)], strict=True):
            x = x + window(self.dropout(along_chain(x, offsets))).relu()
        logits = 2.5 + self.head(x).squeeze(1)
        return {"logits": logits, "ordered": logits.sigmoid()}


class SurroundingsNetwork(nn.Module):
    """(L, 20): the odds of each amino acid against its abundance, from what `describe_surroundings` gives."""

    def __init__(self, features: int, abundance: Floats) -> None:
        super().__init__()
        self.edge = nn.Sequential(dense(features, 48), nn.ReLU(), dense(48, 48), nn.ReLU())
        self.residue = nn.Sequential(dense(48, 96), nn.ReLU(), dense(96, 20, SMALL))
        self.abundance = nn.Buffer(torch.tensor(abundance, dtype=torch.float32))

    def forward(self, neighbours: Tensor, weights: Tensor) -> Outputs:
        logits = self.residue((weights @ self.edge(neighbours))[:, 0])
        return {"logits": logits, "odds": logits.softmax(dim=-1) / self.abundance}


class _MessageRound(nn.Module):
    """A residue hears from the residues at some offsets, from its neighbourhoods and from the whole chain."""

    def __init__(self, offsets: Sequence[int], graphs: int) -> None:
        super().__init__()
        self.offsets = offsets
        self.message = dense(_WIDTH, _MESSAGE)
        self.mix = dense(_WIDTH + (len(offsets) + graphs) * _MESSAGE, _WIDTH)
        self.chain, self.out = dense(_WIDTH, _WIDTH), dense(_WIDTH, _WIDTH, SMALL)

    def forward(self, x: Tensor, shares: Tensor, graphs: Sequence[Tensor]) -> Tensor:
        own = normalise(x)
        message = self.message(own)
        heard = torch.cat([own, along_chain(message, self.offsets), *(graph @ message for graph in graphs)], dim=-1)
        return x + self.out((self.mix(heard) + self.chain(shares[None] @ own)).relu())


class _Estimator(nn.Module):
    """(..., n, outputs) logits from a chain's (..., n, features) evidence.

    shares: (n,) weights of the mean over the chain. graphs: (..., n, n) each, from `neighbourhood_weights`.
    """

    def __init__(self, standardise: Standardise, graphs: int, outputs: int) -> None:
        super().__init__()
        self.standardise, self.dropout = standardise, nn.Dropout(0.05)
        self.embed, self.first = dense(standardise.width, _WIDTH), dense(_WIDTH, _WIDTH, SMALL)
        self.rounds = nn.ModuleList(_MessageRound(offsets, graphs) for offsets in [(-1, 1), (-3, 3)])
        self.head, self.direct = dense(_WIDTH, outputs, SMALL), dense(standardise.width, outputs, SMALL)

    def forward(self, features: Tensor, shares: Tensor, *graphs: Tensor) -> Tensor:
        z = self.standardise(features)
        x = self.embed(self.dropout(z))
        x = x + self.first(x.relu())
        for message_round in self.rounds:
            x = message_round(x, shares, graphs)
        return self.head(x) + 0.3 * self.direct(shares[None] @ z)


class SingleNetwork(nn.Module):
    """(..., n, 2): a residue's lDDT-CA and its share of the GDT_TS thresholds."""

    def __init__(self, standardise: Standardise) -> None:
        super().__init__()
        self.estimator = _Estimator(standardise, graphs=2, outputs=2)

    def forward(self, features: Tensor, shares: Tensor, near: Tensor, wide: Tensor) -> Outputs:
        logits = self.estimator(features, shares, near, wide)
        return {"logits": logits, "estimates": logits.sigmoid()}


class PoolNetwork(nn.Module):
    """(..., n, 5): the two single-model estimates, whose logits are the first features, corrected; then three spreads.

    The spreads are the distances to the lower and upper ends of the interval, and the scale of the error relative to
    the rest of the pool. `scales` calibrates them once the network is fitted.
    """

    def __init__(self, standardise: Standardise) -> None:
        super().__init__()
        self.estimator = _Estimator(standardise, graphs=0, outputs=5)
        self.scales = nn.Buffer(torch.ones(5))

    def forward(self, features: Tensor, shares: Tensor) -> Outputs:
        single = features[..., :2]
        # An absent residue has no estimate. Its NaN would reach every gradient.
        single = torch.where(single.isnan(), 0, single) if self.training else single
        logits = self.estimator(features, shares) + functional.pad(single, (0, 3), value=_SPREAD_OFFSET)
        return {"logits": logits, "estimates": logits.sigmoid() * self.scales}


class TypicalEvidence(nn.Module):
    """The usual values of the features that depend on a model, which come first, as a linear map of the others."""

    def __init__(self, standardise: Standardise, weights: Tensor) -> None:
        """weights: (other features, model's features), between standardised values."""
        super().__init__()
        self.standardise, self.weights = standardise, nn.Buffer(weights)

    def forward(self, features: Tensor) -> Outputs:
        count = self.weights.shape[1]
        z = self.standardise(features)[:, count:] @ self.weights
        return {"typical": z * self.standardise.spread[:count] + self.standardise.mean[:count]}
