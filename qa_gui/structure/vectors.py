"""Arithmetic on arrays of 3D vectors, which lie along the last axis."""

import math

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.kernels import kernel

_ONES = np.ones(3, np.float32)


def dot(a: Floats, b: Floats) -> Floats:
    """(...,) from (..., 3). A matrix product sums a short axis several times faster than `sum` or `einsum`."""
    return (a * b) @ _ONES


def length(a: Floats) -> Floats:
    """(...,) from (..., 3)."""
    return np.sqrt(dot(a, a))


def unit(a: Floats) -> Floats:
    """(..., 3). A vector of no length stays zero, so that coincident atoms never give NaN."""
    return a / (length(a)[..., None] + 1e-12)


def cross(a: Floats, b: Floats) -> Floats:
    """(..., 3). Several times faster than `np.cross` on short arrays."""
    x, y, z, u, v, w = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    first = y * w - z * v
    product = np.empty((*first.shape, 3), first.dtype)
    product[..., 0], product[..., 1], product[..., 2] = first, z * u - x * w, x * v - y * u
    return product


def frames(along: Floats, towards: Floats) -> Floats:
    """(..., 3, 3) float32 right-handed axes, one a row: x is `along`, and y leans to `towards`."""
    axes = np.empty((*along.shape, 3), np.float32)
    along, towards = (np.ascontiguousarray(vectors, np.float32).reshape(-1, 3) for vectors in (along, towards))
    _fill_frames(along, towards, axes.reshape(-1, 9))
    return axes


@kernel
def _fill_frames(along: Floats, towards: Floats, axes: Floats) -> None:
    for i in range(len(axes)):
        x, y, z, u, v, w = along[i, 0], along[i, 1], along[i, 2], towards[i, 0], towards[i, 1], towards[i, 2]
        scale = 1 / (math.sqrt(x * x + y * y + z * z) + 1e-12)
        x, y, z = x * scale, y * scale, z * scale
        shared = x * u + y * v + z * w
        u, v, w = u - x * shared, v - y * shared, w - z * shared
        scale = 1 / (math.sqrt(u * u + v * v + w * w) + 1e-12)
        u, v, w = u * scale, v * scale, w * scale
        axes[i, 0], axes[i, 1], axes[i, 2], axes[i, 3], axes[i, 4], axes[i, 5] = x, y, z, u, v, w
        axes[i, 6], axes[i, 7], axes[i, 8] = y * w - z * v, z * u - x * w, x * v - y * u
