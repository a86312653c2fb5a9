"""The sum of the messages along each residue's edges.

It takes most of a fit's time when written as PyTorch's separate steps, so a fit runs it as one loop each way.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.networks.layers import gather
from qa_gui.kernels import kernel


def sum_messages(edges: Tensor, near: Tensor, far: Tensor, neighbours: Tensor, weights: Tensor) -> Tensor:
    """(n, width), from (n, k, width) edges and what each residue adds at their near and far ends, (n, width) each."""
    if not torch.compiler.is_exporting():
        return _Messages.apply(edges.float(), near.float().contiguous(), far.float().contiguous(), neighbours, weights)
    messages = (edges + gather(far, neighbours) + near[:, None]).relu()
    return (weights[:, None] @ messages).squeeze(1)


class _Messages(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *inputs: Tensor) -> Tensor:
        context.inputs = edges, near, far, neighbours, weights = [each.detach().numpy() for each in inputs]
        sums = np.zeros_like(near)
        _forward(edges, near, far, neighbours, weights, sums)
        return torch.from_numpy(sums)

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        edges, near, far, neighbours, weights = context.inputs
        found = np.empty_like(edges), np.zeros_like(near), np.zeros_like(far)
        _backward(edges, near, far, neighbours, weights, slopes[0].float().contiguous().numpy(), *found)
        return *map(torch.from_numpy, found), None, None


@kernel
def _forward(edges: Floats, near: Floats, far: Floats, neighbours: Ints, weights: Floats, sums: Floats) -> None:
    for i in range(len(edges)):
        for k in range(edges.shape[1]):
            j, weight = np.uint32(neighbours[i, k]), weights[i, k]
            for c in range(edges.shape[2]):
                message = edges[i, k, c] + far[j, c] + near[i, c]
                sums[i, c] += weight * message if message > 0 else np.float32(0)


@kernel
def _backward(
    edges: Floats, near: Floats, far: Floats, neighbours: Ints, weights: Floats, slopes: Floats,
    on_edges: Floats, on_near: Floats, on_far: Floats,
) -> None:  # fmt: skip
    for i in range(len(edges)):
        for k in range(edges.shape[1]):
            j, weight = np.uint32(neighbours[i, k]), weights[i, k]
            for c in range(edges.shape[2]):
                on_edges[i, k, c] = weight * slopes[i, c] * np.float32(edges[i, k, c] + far[j, c] + near[i, c] > 0)
            for c in range(edges.shape[2]):
                on_near[i, c] += on_edges[i, k, c]
            for c in range(edges.shape[2]):
                on_far[j, c] += on_edges[i, k, c]
