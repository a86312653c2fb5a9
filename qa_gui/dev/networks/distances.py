"""The network of `refine`."""

from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.dev.networks.layers import SMALL, Outputs, Standardise, dense

_WIDTH = 32
_NARROWEST = 0.05
"""Å."""


class DistanceNetwork(nn.Module):
    """How far to trust each member's distance of a pair of residues, and the sequence's prediction of it.

    It never proposes a distance of its own, so a model can only be drawn towards evidence.
    """

    def __init__(self, rows: Floats) -> None:
        """rows: (samples, features)."""
        super().__init__()
        self.standardise = Standardise(rows)
        self.embed, self.own, self.others = dense(rows.shape[1], _WIDTH), dense(_WIDTH, _WIDTH), dense(_WIDTH, _WIDTH)
        self.member, self.sequence = dense(_WIDTH, 2, SMALL), dense(_WIDTH, 1, SMALL)

    def forward(self, features: Tensor, log_weights: Tensor) -> Outputs:
        """From what `PairEvidence.inputs` gives: (p, R) `weights` and `scales` in Å, and the (p,) `power`."""
        shares = log_weights.softmax(dim=1).unsqueeze(1)
        x = functional.silu(self.embed(self.standardise(features)))
        x = functional.silu(self.own(x) + self.others(shares @ x))
        trust, width = self.member(x).unbind(dim=-1)
        return {
            "weights": (log_weights / 2 + trust).softmax(dim=1),
            "scales": _NARROWEST + width.clamp(max=3).exp(),
            "power": self.sequence(shares @ x).sigmoid()[:, 0, 0],
        }
