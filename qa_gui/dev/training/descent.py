"""Fitting a network by gradient descent."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from qa_gui.progress import Progress
from qa_gui.storage import read_arrays, write_arrays

Network = TypeVar("Network", bound=nn.Module)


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
    # Matrices of one shape take their steps together, which is several times faster.
    by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
    for parameter in network.parameters():
        if parameter.ndim > 1:
            by_shape[parameter.shape].append(parameter)
    momenta = {shape: torch.zeros(len(matrices), *shape).flatten(2) for shape, matrices in by_shape.items()}
    adam = torch.optim.Adam(
        [{"params": [parameter for parameter in network.parameters() if parameter.ndim <= 1]}], fused=True
    )
    recent = 0.0
    torch.set_flush_denormal(True)  # Subnormal numbers are many times slower.
    try:
        for step in range(steps):
            now = rate * min((step + 1) / 30, 1 - step / steps)
            with half_precision(halves):
                value = loss(step)
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            adam.param_groups[0]["lr"] = now
            adam.step()
            for shape, matrices in by_shape.items():
                _muon_step(matrices, momenta[shape], now, decay)
            network.zero_grad()
            recent += (value.item() - recent) / min(step + 1, 200)
            progress(f"Fitting (loss {recent:.3f})", step + 1, steps)
    finally:
        torch.set_flush_denormal(False)
    network.eval()


def half_precision(enabled: bool = True) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=enabled and _has_bfloat16())


def fit_once(network: Network, checkpoint: Path, fit: Callable[[Network], object]) -> Network:
    """Fit a network, unless an interrupted run has left its weights at this path."""
    if not checkpoint.exists():
        fit(network)
        save_weights(network, checkpoint)
    return load_weights(network, checkpoint)


def save_weights(network: nn.Module, path: Path) -> None:
    write_arrays(path, {name: tensor.numpy() for name, tensor in network.state_dict().items()}, compress=False)


def load_weights(network: Network, path: Path) -> Network:
    network.load_state_dict({name: torch.from_numpy(array) for name, array in read_arrays(path).items()})
    return network.eval()


@cache
def _has_bfloat16() -> bool:
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()


def _muon_step(matrices: list[Tensor], momenta: Tensor, rate: float, decay: float) -> None:
    """A convolution's filters count as a matrix with a row for each output."""
    gradients = torch.stack([torch.zeros_like(each) if each.grad is None else each.grad for each in matrices]).flatten(
        2
    )
    momenta.lerp_(gradients, 0.07)
    steps = _orthogonalised(gradients.lerp(momenta, 0.93)) * (rate * 0.2 * math.sqrt(max(momenta.shape[1:])))
    for matrix, step in zip(matrices, steps, strict=True):
        if matrix.grad is not None:
            matrix.data.mul_(1 - rate * decay).sub_(step.reshape_as(matrix))


def _orthogonalised(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices) / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if _has_bfloat16() else x
    for _ in range(4):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()
