"""Neural-network layers in numpy. Channels are the last axis."""

import numpy as np

from qa_gui.arrays import Floats


def softmax(logits: Floats) -> Floats:
    # The floor keeps subnormal numbers, which are many times slower, out of everything downstream.
    y = logits - logits.max(axis=-1, keepdims=True)
    np.exp(np.maximum(y, -40, out=y), out=y)
    y *= 1 / y.sum(axis=-1, keepdims=True)
    return y


def layer_norm(x: Floats) -> Floats:
    y = x - x.mean(axis=-1, keepdims=True)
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
