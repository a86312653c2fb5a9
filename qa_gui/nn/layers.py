"""Neural-network layers in numpy. Channels are the last axis."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qa_gui.arrays import Floats

Tensor = Any
"""A numpy array, or a PyTorch tensor while fitting."""


def softmax(logits: Floats) -> Floats:
    # The floor keeps subnormal numbers, which are many times slower, out of everything downstream.
    y = logits - logits.max(axis=-1, keepdims=True)
    np.exp(np.maximum(y, -40, out=y), out=y)
    y *= 1 / y.sum(axis=-1, keepdims=True)
    return y


def layer_norm(x: Floats) -> Floats:
    y = x - (x @ np.full(x.shape[-1], 1 / x.shape[-1], x.dtype))[..., None]  # three times faster than `mean`
    y *= (np.einsum("...i,...i->...", y, y)[..., None] / x.shape[-1] + 1e-5) ** -0.5
    return y


def gelu(x: Floats) -> Floats:
    """The tanh form, within 0.0005 of the exact one and several times faster in numpy."""
    y = x * x
    y *= 0.0356774081
    y += 0.7978845608
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


class Layers:
    """The operations that our networks are made of, over named weights.

    A network is a plain function of a `Layers`, so the one definition runs here in numpy and, for fitting, on a
    subclass that uses PyTorch. `width` is a layer's number of outputs: fitted weights already have it.

    An ensemble runs as one network: its dense weights are (members, inputs, width), its biases (members, 1, width),
    and its tensors (members, rows, channels).
    """

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights

    def dense(self, x: Tensor, name: str, width: int) -> Tensor:
        weight = self.weights[f"{name}.weight"]
        y = x @ weight if weight.ndim == 3 else (x.reshape(-1, len(weight)) @ weight).reshape(*x.shape[:-1], width)
        y += self.weights[f"{name}.bias"]
        return y

    def convolve_pairs(self, x: Tensor, name: str, dilation: int) -> Tensor:
        """A 3 x 3 convolution of (L, L, width), with zeros beyond the edges."""
        length, _, width = x.shape
        padded = np.pad(x, ((dilation, dilation), (dilation, dilation), (0, 0)))
        rows = np.concatenate([padded[:, k * dilation :][:, :length] for k in range(3)], axis=-1)
        weight = self.weights[f"{name}.weight"].reshape(3, 3 * width, width)
        y = sum(rows[k * dilation :][:length].reshape(-1, 3 * width) @ weight[k] for k in range(3))
        return (y + self.weights[f"{name}.bias"]).reshape(x.shape)

    def shifted(self, x: Tensor, offsets: Sequence[int]) -> Tensor:
        """For each row of (..., L, width), the rows at these offsets side by side, with zeros beyond the ends."""
        reach = max(map(abs, offsets))
        margin = self.zeros(*x.shape[:-2], reach, x.shape[-1])
        padded = self.join([margin, x, margin], axis=-2)
        return self.join([padded[..., reach + offset : reach + offset + x.shape[-2], :] for offset in offsets])

    def gathered(self, graphs: Sequence[Tensor], x: Tensor) -> list[Tensor]:
        """`graph @ x` for each (..., L, L) graph. An ensemble's members share their graphs, and one pass over each."""
        if not graphs or graphs[0].ndim == x.ndim:
            return [graph @ x for graph in graphs]
        side_by_side = x.swapaxes(0, 1).reshape(x.shape[1], -1)
        return [(graph @ side_by_side).reshape(len(graph), len(x), -1).swapaxes(0, 1) for graph in graphs]

    def zeros(self, *shape: int) -> Tensor:
        return np.zeros(shape, np.float32)

    def join(self, parts: Sequence[Tensor], axis: int = -1) -> Tensor:
        return np.concatenate(parts, axis=axis)

    def relu(self, x: Tensor) -> Tensor:
        return x.clip(0, np.inf)  # twice as fast as `maximum`

    def norm(self, x: Tensor) -> Tensor:
        return layer_norm(x)

    def softmax(self, x: Tensor) -> Tensor:
        return softmax(x)

    def dropout(self, x: Tensor, share: float) -> Tensor:
        """Acts only while fitting."""
        return x
