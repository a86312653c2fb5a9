"""The parts that the networks share. Channels are the last axis."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Array, Floats

Outputs = dict[str, Tensor]
"""What a network's `forward` returns. Its keys and the names of its arguments are those of the exported file."""

SMALL = 0.1
"""The gain of a layer that feeds a residual sum or is a network's last, so that it starts near zero."""

_INPUT_TYPES = {torch.half: torch.float, torch.double: torch.float, torch.int16: torch.long, torch.int32: torch.long}


def as_tensors(**arrays: Array) -> dict[str, Tensor]:
    """A network's inputs, with real numbers in single precision and indices in 64 bits."""
    tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
    return {name: tensor.to(_INPUT_TYPES.get(tensor.dtype, tensor.dtype)) for name, tensor in tensors.items()}


def evaluate(network: nn.Module, /, **inputs: Array) -> dict[str, Array]:
    """What `run_network` gives, from a module that is not saved."""
    with torch.no_grad():
        return {name: tensor.numpy() for name, tensor in network.eval()(**as_tensors(**inputs)).items()}


def dense(inputs: int, width: int, gain: float = 1) -> nn.Linear:
    """A linear layer that starts by multiplying the spread of its input by `gain`."""
    layer = nn.Linear(inputs, width)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation, without weights."""
    return functional.layer_norm(x, x.shape[-1:])


def along_chain(x: Tensor, offsets: Sequence[int]) -> Tensor:
    """For each row of (..., L, width), the rows at these offsets side by side, with zeros beyond the ends."""
    reach = max(map(abs, offsets))
    padded = functional.pad(x, (0, 0, reach, reach))
    return torch.cat([padded[..., reach + offset : offset - reach or None, :] for offset in offsets], dim=-1)


def gather(x: Tensor, neighbours: Tensor) -> Tensor:
    """(n, k, width): the rows of (m, width) that the (n, k) indices name. Unlike indexing, it exports as one Gather."""
    return functional.embedding(neighbours, x)


class Standardise(nn.Module):
    """Features in standard deviations of the training data, within bounds. A missing one (NaN) becomes the mean."""

    def __init__(self, rows: Floats) -> None:
        """rows: (samples, features), to take the moments from."""
        super().__init__()
        self.width = rows.shape[1]
        self.mean = nn.Buffer(torch.from_numpy(np.nanmean(rows, axis=0)))
        self.spread = nn.Buffer(torch.from_numpy(np.nanstd(rows, axis=0) + 1e-3))

    def forward(self, features: Tensor) -> Tensor:
        z = (features - self.mean) / self.spread
        return torch.where(z.isnan(), 0, z).clamp(-5, 5)


class Ensemble(nn.Module):
    """Networks of one design as one. Each output gains a first axis, of members."""

    def __init__(self, members: Iterable[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, **inputs: Tensor) -> Outputs:
        outputs = [member(**inputs) for member in self.members]
        return {name: torch.stack([output[name] for output in outputs]) for name in outputs[0]}
