"""Arithmetic on arrays of 3D vectors, which lie along the last axis."""

import numpy as np

from qa_gui.arrays import Floats


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(a: Floats) -> Floats:
    return np.sqrt(dot(a, a))


def unit(a: Floats) -> Floats:
    """A vector of no length stays zero, so that coincident atoms never give NaN."""
    return a / (length(a)[..., None] + 1e-12)


def cross(a: Floats, b: Floats) -> Floats:
    """Several times faster than `np.cross` on short arrays."""
    x, y, z, u, v, w = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    first = y * w - z * v
    product = np.empty((*first.shape, 3), first.dtype)
    product[..., 0], product[..., 1], product[..., 2] = first, z * u - x * w, x * v - y * u
    return product


def frames(along: Floats, towards: Floats) -> Floats:
    """(..., 3, 3) right-handed axes, one a row: x is `along`, and y leans to `towards`."""
    x = unit(along)
    y = unit(towards - x * dot(towards, x)[..., None])
    return np.stack([x, y, cross(x, y)], axis=-2)
