"""Fitting a network that is written against `Layers`, with PyTorch."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.nn import Layers, Tensor
from qa_gui.progress import Progress


class TorchLayers(Layers):
    """Makes each weight when it is first used. Layers named `*.out` feed a residual sum, and start near zero."""

    def __init__(self, seed: int) -> None:
        self.tensors: dict[str, Tensor] = {}
        super().__init__(self.tensors)
        self.fitting = False
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)

    def arrays(self) -> dict[str, Floats]:
        return {name: tensor.detach().numpy().copy() for name, tensor in self.tensors.items()}

    def _layer(self, name: str, inputs: int, width: int) -> tuple[Tensor, Tensor]:
        if f"{name}.weight" not in self.tensors:
            scale = (0.1 if name.endswith((".out", ".head")) else 1) / math.sqrt(inputs)
            self.tensors[f"{name}.weight"] = (torch.randn(inputs, width) * scale).requires_grad_()
            self.tensors[f"{name}.bias"] = torch.zeros(width, requires_grad=True)
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def dense(self, x: Tensor, name: str, width: int) -> Tensor:
        weight, bias = self._layer(name, x.shape[-1], width)
        return functional.linear(x, weight.T, bias)

    def convolve_pairs(self, x: Tensor, name: str, dilation: int) -> Tensor:
        width = x.shape[-1]
        weight, bias = self._layer(name, 9 * width, width)
        filters = weight.reshape(3, 3, width, width).permute(3, 2, 0, 1)
        y = functional.conv2d(x[None].permute(0, 3, 1, 2), filters, bias, padding=dilation, dilation=dilation)
        return y.permute(0, 2, 3, 1).squeeze(0)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape)

    def join(self, parts: Sequence[Tensor], axis: int = -1) -> Tensor:
        return torch.cat(list(parts), dim=axis)

    def relu(self, x: Tensor) -> Tensor:
        return torch.relu(x)

    def norm(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:])

    def softmax(self, x: Tensor) -> Tensor:
        return torch.softmax(x, dim=-1)

    def dropout(self, x: Tensor, share: float) -> Tensor:
        return x * ((torch.rand(x.shape) > share) / (1 - share)) if self.fitting else x


def descend(
    layers: TorchLayers,
    loss: Callable[[int], Tensor],
    steps: int,
    progress: Progress,
    *,
    rate: float = 3e-3,
    decay: float = 0.05,
) -> None:
    """Minimise `loss(step)`, which draws its own batch.

    Matrices follow their orthogonalised momentum (Muon, Jordan et al. 2024), which needs fewer steps than Adam;
    biases follow Adam. The rate warms up, then falls linearly to zero.
    """
    layers.fitting = True
    loss(0)
    matrices = [tensor for tensor in layers.tensors.values() if tensor.ndim == 2]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.Adam([tensor for tensor in layers.tensors.values() if tensor.ndim == 1])
    recent = 0.0
    for step in range(steps):
        now = rate * min((step + 1) / 30, 1 - step / steps)
        value = loss(step)
        value.backward()
        torch.nn.utils.clip_grad_norm_(layers.tensors.values(), 1.0)
        adam.param_groups[0]["lr"] = now
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                if matrix.grad is not None:
                    momentum.lerp_(matrix.grad, 0.07)
                    direction = _orthogonalised(matrix.grad.lerp(momentum, 0.93))
                    matrix.mul_(1 - now * decay).sub_(direction, alpha=now * 0.2 * math.sqrt(max(matrix.shape)))
        for tensor in layers.tensors.values():
            tensor.grad = None
        recent += (value.item() - recent) / min(step + 1, 200)
        progress(f"Fitting (loss {recent:.3f})", step + 1, steps)
    layers.fitting = False


def _orthogonalised(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


def halved(arrays: Mapping[str, Floats]) -> dict[str, Floats]:
    """Weights as they are shipped."""
    return {name: value.astype(np.float16) for name, value in arrays.items()}
