"""The two networks that judge an interface."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.dev.networks.layers import SMALL, Outputs, dense
from qa_gui.scores.interfaces import (
    BACKBONE_WIDTH,
    EVIDENCE,
    LEVELS,
    OF_POOL,
    OF_SIDE_FILES,
    SEPARATIONS,
    SIDE_CHAIN_WIDTH,
)


class ResidueTypeNetwork(nn.Module):
    """Guesses a residue's type from its neighbours: those of its own side alone, and with the partner's.

    It learns from experimental structures and never sees a wrong pose, so it cannot learn any program's marks.
    """

    def __init__(self, edge_width: int = 64, width: int = 128) -> None:
        super().__init__()
        self.backbone, self.side_chains = dense(BACKBONE_WIDTH, edge_width), dense(SIDE_CHAIN_WIDTH, edge_width, 0.5)
        self.types, self.separations = (nn.Parameter(torch.randn(count, edge_width) / 2) for count in (20, SEPARATIONS))
        self.message = nn.Sequential(
            nn.ReLU(), dense(edge_width, edge_width, 1.4), nn.ReLU(), dense(edge_width, width, 1.4), nn.ReLU()
        )
        self.first, self.second, self.guess = dense(width, width), dense(width, width, 1.4), dense(width, 20, SMALL)

    def forward(self, **graph: Tensor) -> Outputs:
        """From the inputs of a `ResidueGraph`: (2, 2, n) `likelihoods`, without side chains and with them."""
        bare = graph | {"side_chains": torch.zeros_like(graph["side_chains"])}
        return {"likelihoods": torch.stack([self.likelihoods(**bare), self.likelihoods(**graph)])}

    def likelihoods(
        self, backbone: Tensor, side_chains: Tensor, neighbours: Tensor, weights: Tensor, sums: Tensor, types: Tensor
    ) -> Tensor:
        """(2, n): the log of the chance of each residue's own type, without the partner and with it."""
        kinds = functional.embedding(neighbours, (self.separations[:, None] + self.types).flatten(0, 1).to(backbone))
        edges = self.backbone(backbone) + self.side_chains(side_chains)
        messages = self.message(edges + kinds.to(edges)) * weights[:, None].to(edges)
        totals = torch.zeros(2 * types.shape[0], messages.shape[1]).index_add(0, sums, messages.float())
        own, across = totals[0::2], totals[1::2]
        x = functional.silu(self.first(torch.stack([own, own + across]) / 5))
        guesses = self.guess(x + functional.silu(self.second(x))).float().log_softmax(-1)
        return (guesses * functional.one_hot(types, 20)).sum(-1)


_PLACEMENT = [EVIDENCE.index(name) for name in OF_SIDE_FILES]
_OTHERS = [place for place in range(len(EVIDENCE)) if place not in _PLACEMENT]
_OPTIONAL = [*(_OTHERS.index(EVIDENCE.index(name)) for name in ("fit", "plddt")), len(_OTHERS)]
"""Side chains, pLDDT and the predictor's figures of placement may each be missing."""
_LIMIT, _FIT_LIMIT = 6.0, 1.2
"""Standard deviations at which evidence levels off. Residues that fit show a real interface, and more shows no more."""
_PRECISION_SHARES = (0, 0, 0, 0, 0.4, 0.7, 0.9, 1, 1, 1, 1, 1)
"""For each of LEVELS: how far reaching it depends on how precise a pose is, and not on whether it is right."""


class InterfaceNetwork(nn.Module):
    """The chance that DockQ reaches each level, given that it reaches the one before, is a logistic function.

    No weight is negative, so better evidence never lowers an estimate. Weights depend on which evidence is missing.
    """

    def __init__(self, rows: Floats, of_dimers: Floats) -> None:
        """Both are (samples, EVIDENCE), for the scales. In a dimer, the model's ipTM is also its interface's."""
        super().__init__()
        # Few labelled pools have a PAE. So its figures are put on ipTM's scale and share ipTM's weight.
        placement = of_dimers[:, _PLACEMENT][~np.isnan(of_dimers[:, _PLACEMENT]).any(axis=1)]
        slopes = placement[:, 0].std() / placement.std(axis=0)
        self.slopes = nn.Buffer(torch.from_numpy(slopes))
        self.offsets = nn.Buffer(torch.from_numpy(placement[:, 0].mean() - slopes * placement.mean(axis=0)))
        features = self._features(torch.from_numpy(rows)).numpy()
        names = [EVIDENCE[place] for place in (*_OTHERS, _PLACEMENT[0])]
        of_pool = np.isin(names, OF_POOL)
        self.mean = nn.Buffer(torch.from_numpy(np.where(of_pool, 0, np.nanmean(features, axis=0))))
        self.spread = nn.Buffer(torch.from_numpy(np.where(of_pool, 0.2, np.nanstd(features, axis=0))))
        self.limits = nn.Buffer(torch.tensor([_FIT_LIMIT if name.endswith("fit") else _LIMIT for name in names]))
        width = features.shape[1]
        self.weights, self.biases = nn.Parameter(torch.zeros(2, width)), nn.Parameter(torch.ones(len(LEVELS)))
        self.weights_if_missing = nn.Parameter(torch.zeros(len(_OPTIONAL), 2 * width))
        self.biases_if_missing = nn.Parameter(torch.zeros(len(_OPTIONAL), 2))
        shares = torch.tensor(_PRECISION_SHARES)
        self.blend = nn.Buffer(torch.stack([1 - shares, shares]) + 0.05)
        self.log_gains = nn.Parameter(torch.zeros_like(self.blend))

    def forward(self, evidence: Tensor) -> Outputs:
        """From (n, EVIDENCE): (n, LEVELS) conditional `logits`, and the chance that each level is `reached`."""
        z = (self._features(evidence) - self.mean) / self.spread
        missing = _columns(z, _OPTIONAL).isnan().float()
        z = torch.where(z.isnan(), 0, z)
        z = self.limits * torch.tanh(z / self.limits)
        weights = functional.softplus(self.weights + (missing @ self.weights_if_missing).unflatten(1, (2, -1)), 3)
        rightness_and_precision = (weights * z[:, None]).sum(-1) + missing @ self.biases_if_missing
        logits = self.biases + rightness_and_precision @ (self.blend * self.log_gains.exp())
        return {"logits": logits, "reached": (-functional.softplus(-logits)).cumsum(-1).exp()}

    def penalty(self) -> Tensor:
        # The raw weights count a little too, so that an unused one never sinks to where no gradient brings it back.
        terms = [
            (2, functional.softplus(self.weights, 3)),
            (0.1, self.weights),
            (2, self.weights_if_missing),
            (0.3, self.biases_if_missing),
            (2, self.log_gains),
            (4, self.log_gains.diff()),
        ]
        return torch.stack([strength * term.square().sum() for strength, term in terms]).sum()

    def _features(self, evidence: Tensor) -> Tensor:
        placement = _columns(evidence, _PLACEMENT) * self.slopes + self.offsets
        known = ~placement.isnan()
        mean = torch.where(known, placement, 0).sum(1, keepdim=True) / known.float().sum(1, keepdim=True)
        # Well-folded chains have a high pLDDT wherever they lie, so it counts no higher than their placement does.
        others = _columns(evidence, _OTHERS)
        is_plddt = torch.tensor([EVIDENCE[place] == "plddt" for place in _OTHERS])
        return torch.cat([torch.where(is_plddt & (mean < others), mean, others), mean], dim=1)


def _columns(x: Tensor, places: Sequence[int]) -> Tensor:
    return x.index_select(1, torch.tensor(places))
