"""Fitting a network by gradient descent."""

import math
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from qa_gui.progress import Progress


def descend(
    network: nn.Module,
    loss: Callable[[int], Tensor],
    steps: int,
    progress: Progress,
    *,
    rate: float = 3e-3,
    decay: float = 0.05,
    halves: bool = False,
) -> None:
    """Minimise `loss(step)`, which draws its own batch.

    Matrices follow their orthogonalised momentum (Muon, Jordan et al. 2024), which needs fewer steps than Adam;
    biases follow Adam. The rate warms up, then falls linearly to zero. With `halves`, products are in bfloat16
    where the processor has it, which is several times faster.
    """
    network.train()
    matrices = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.Adam([{"params": [parameter for parameter in network.parameters() if parameter.ndim <= 1]}])
    recent = 0.0
    torch.set_flush_denormal(True)  # Subnormal numbers are many times slower.
    try:
        for step in range(steps):
            now = rate * min((step + 1) / 30, 1 - step / steps)
            with torch.autocast("cpu", torch.bfloat16, enabled=halves and _has_bfloat16()):
                value = loss(step)
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            adam.param_groups[0]["lr"] = now
            adam.step()
            for matrix, momentum in zip(matrices, momenta, strict=True):
                if matrix.grad is not None:
                    _muon_step(matrix.data, matrix.grad, momentum, now, decay)
            network.zero_grad()
            recent += (value.item() - recent) / min(step + 1, 200)
            progress(f"Fitting (loss {recent:.3f})", step + 1, steps)
    finally:
        torch.set_flush_denormal(False)
    network.eval()


@cache
def _has_bfloat16() -> bool:
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()


def _muon_step(matrix: Tensor, gradient: Tensor, momentum: Tensor, rate: float, decay: float) -> None:
    """A convolution's filters count as a matrix with a row for each output."""
    momentum.lerp_(gradient, 0.07)
    direction = _orthogonalised(gradient.lerp(momentum, 0.93).flatten(1))
    matrix.mul_(1 - rate * decay).sub_(direction.reshape_as(matrix), alpha=rate * 0.2 * math.sqrt(max(direction.shape)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    x = x.bfloat16() if _has_bfloat16() else x
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x
