"""The networks of `scores.quality` that work along a chain: which residues are ordered, and what a pool adds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qa_gui.dev.networks.layers import SMALL, Outputs, Standardise, along_chain, dense, normalise

_WIDTH = 32
_MESSAGE = 12
_VOTES = 4
_CLEAR_LEAD = 0.075
"""In expected GDT_TS. A model this far above all the others by itself is never lowered by them."""


class OrderNetwork(nn.Module):
    """Each residue's chance of being ordered, from one chain's (L, features) evidence."""

    def __init__(self, standardise: Standardise) -> None:
        super().__init__()
        self.standardise = nn.Sequential(standardise, nn.Dropout(0.2))
        self.embed, self.chain = dense(standardise.width, 12), dense(12, 12, SMALL)
        self.windows = nn.ModuleList([dense(5 * 12, 12), dense(5 * 12, 12)])
        self.dropout, self.head = nn.Dropout(0.1), dense(12, 1, SMALL)

    def forward(self, evidence: Tensor) -> Outputs:
        x = self.embed(self.standardise(evidence)).relu()
        x = x - self.chain(x.mean(dim=0, keepdim=True))
        for window, offsets in zip(self.windows, [(-2, -1, 0, 1, 2), (-10, -5, 0, 5, 10)], strict=True):
            x = x + window(self.dropout(along_chain(x, offsets))).relu()
        logits = 2.5 + self.head(x).squeeze(1)
        return {"logits": logits, "ordered": logits.sigmoid()}


class _ChainRound(nn.Module):
    """A residue hears from the residues at some offsets, and from the whole chain."""

    def __init__(self, offsets: Sequence[int]) -> None:
        super().__init__()
        self.offsets, self.message = offsets, dense(_WIDTH, _MESSAGE)
        self.mix = dense(_WIDTH + len(offsets) * _MESSAGE, _WIDTH)
        self.chain, self.out = dense(_WIDTH, _WIDTH), dense(_WIDTH, _WIDTH, SMALL)

    def forward(self, x: Tensor, shares: Tensor) -> Tensor:
        own = normalise(x)
        heard = torch.cat([own, along_chain(self.message(own), self.offsets)], dim=-1)
        return x + self.out((self.mix(heard) + self.chain(shares @ own)).relu())


class PoolNetwork(nn.Module):
    """(models, n, 5): a model's two estimates by itself, corrected by R references; then three spreads.

    The spreads are the distances to the lower and upper ends of the interval, and the scale of the error relative to
    the rest of the pool. `scales` calibrates them once the network is fitted. The inputs are those of `ChainPanel`.

    The correction of the second estimate is made without seeing it, and rises with it, so whatever lowers a model by
    itself also lowers it in a pool. It can take a model down only as far as the pool has a rival that looks as good.
    """

    def __init__(self) -> None:
        super().__init__()
        self.gates = nn.Sequential(dense(10, 24), nn.ReLU(), dense(24, 2 * _VOTES, 0.5))
        self.embed, self.first = dense(9 * _VOTES + 2, _WIDTH, 2), dense(_WIDTH, _WIDTH, SMALL)
        self.rounds = nn.ModuleList(_ChainRound(offsets) for offsets in [(-1, 1), (-3, 3)])
        self.correction = dense(_WIDTH, 2, SMALL)
        self.own, self.last, self.head = dense(4, _WIDTH), _ChainRound((-2, 2)), dense(_WIDTH, 4, SMALL)
        self.scales = nn.Buffer(torch.ones(5))

    def forward(
        self,
        ordered: Tensor,
        others: Tensor,
        standing: Tensor,
        own: Tensor,
        local: Tensor,
        fitted: Tensor,
        likeness: Tensor,
    ) -> Outputs:
        present = own[..., 0].isnan().logical_not().float()
        own = torch.where(own.isnan(), 0, own)
        shares = (present * ordered)[:, None] / ((present * ordered).sum(dim=1)[:, None, None] + 1e-6)
        is_other = 1 - likeness[..., 0]
        heard, company = self._hear(others, standing, local, fitted, likeness, is_other)
        size = (torch.ones_like(ordered).sum().clamp(30, 700) / 200).log()
        known = torch.stack([ordered, size.expand_as(ordered)], dim=1).expand(own.shape[0], -1, -1)
        x = self.embed(torch.cat([heard, known], dim=2))
        x = x + self.first(x.relu())
        for each in self.rounds:
            x = each(x, shares)

        lddt, placed, doubt = (own + 1e-3).div(1.001 - own).log().unbind(2)
        slope, offset = self.correction(normalise(x)).unbind(2)
        change = company * (((slope + 1).sigmoid() * 1.25 - 1) * placed + 2 * offset)
        lead = own[..., 1] @ (ordered / ordered.sum()) - (standing[:, 0] * is_other).amax(dim=1)
        rivalled = ((_CLEAR_LEAD - lead) / (_CLEAR_LEAD / 2)).clamp(0, 1)[:, None]
        corrected = placed + change.relu() - rivalled * (-change).relu()
        x = self.last(
            x + self.own(torch.stack([lddt / 2, placed / 2, corrected.detach() / 2, doubt + 2.5], dim=2)), shares
        )
        local_change, spreads = self.head(x).split([1, 3], dim=2)
        logits = torch.cat(
            [lddt[..., None] + company[..., None] * local_change, corrected[..., None], spreads - 2.5], dim=2
        )
        return {"logits": logits, "estimates": logits.sigmoid() * self.scales}

    def _hear(
        self, others: Tensor, standing: Tensor, local: Tensor, fitted: Tensor, likeness: Tensor, is_other: Tensor
    ) -> tuple[Tensor, Tensor]:
        """(models, n, features): averages over the references, under each of _VOTES weightings that are learned.

        Also (models, 1), from 0 to 1: whether there is any company. A model's own copies are none.
        """
        trust, votes = standing[:, :4] * torch.tensor([2.0, 8, 2, 2]), standing[:, 4:].log()
        about = torch.cat([trust - torch.tensor([1.4, 0, 1.4, 1.4]), votes], dim=1).expand(likeness.shape[0], -1, -1)
        unlike = (1.02 - likeness[..., 1:3]).clamp(min=0.02).log() + 2
        heed, sharing = self.gates(torch.cat([about, unlike, likeness[..., 3:]], dim=2)).split(_VOTES, dim=2)
        # Near-copies always share a vote, and looser families do as far as the gates choose.
        vote = votes[:, :1] + sharing.sigmoid() * (votes[:, 1:2] / 2 + votes[:, 2:] / 2 - votes[:, :1])
        weights = ((2 * heed).sigmoid() * vote.exp() * is_other[..., None]).transpose(1, 2)
        sums = (weights @ others.flatten(1)).unflatten(2, (-1, 5))
        vouched = [local, fitted, local * others[..., 1], fitted * others[..., 2]]
        sums = torch.cat([sums, torch.stack([weights @ values for values in vouched], dim=3)], dim=3)
        mass = sums[..., :1]
        heard = torch.cat([(mass + 0.2).log() / 2, 2 * (sums[..., 1:] - 0.7 * mass) / (mass + 0.05)], dim=3)
        return heard.transpose(1, 2).flatten(2), 1 - (-4 * weights.sum(dim=(1, 2))[:, None]).exp()
