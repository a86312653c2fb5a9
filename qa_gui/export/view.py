"""Where structures are seen from, and how they look there: what the window hands to pictures and to other viewers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import Transform

_MARGIN = 4.5
"""Å."""
_CLOSEST = 9.0
"""Å: half the height of the nearest view that is chosen for the user."""
_HALF_RANGE = 2.0, 5000.0
"""Å: how far the user can zoom."""


@dataclass(frozen=True, eq=False)
class Camera:
    """It has no perspective, so that sizes and distances compare across the picture."""

    centre: Floats
    """(3,), Å."""
    rotation: Floats
    """(3, 3): its rows point right, up and at the viewer."""
    half: Floats
    """(2,), Å: half the width and the height that must be in view."""
    reach: float
    """Å: how far the structures reach from the centre."""
    cuts: bool = False
    """Whether what lies in front of the part in view is cut away."""

    @classmethod
    def on_whole(cls, points: Floats, rotation: Floats | None = None) -> "Camera":
        """Unless a rotation is given, (n, 3) points are widest across the picture and thinnest into it."""
        rotation = _principal_axes(points) if rotation is None else rotation
        turned = points @ rotation.T
        low, high = turned.min(axis=0), turned.max(axis=0)
        centre = (low + high) / 2 @ rotation
        return cls(centre, rotation, np.maximum((high - low)[:2] / 2 + _MARGIN, _CLOSEST), _reach(points, centre))

    def on_part(self, part: Floats, whole: Floats) -> "Camera":
        centre = part.mean(axis=0)
        half = np.full(2, max(_reach(part, centre), _CLOSEST))
        return Camera(centre, self.rotation, half, _reach(whole, centre), cuts=True)

    @property
    def slab(self) -> tuple[float, float]:
        """Å: how far in front of the centre, and behind it, things are drawn. Fog thickens from the centre back."""
        return (0.8 * self.half[1], 2.5 * self.half[1]) if self.cuts else (3 * self.reach, 2.2 * self.reach)

    def scale(self, width: float, height: float) -> float:
        """Pixels to the Å in a picture of this size."""
        return float(min(width / self.half[0], height / self.half[1]) / 2)

    def project(self, points: Floats, width: float, height: float) -> Floats:
        """(..., 3): pixels from the picture's left and top, and Å towards the viewer."""
        scale = self.scale(width, height)
        return (points - self.centre) @ self.rotation.T * [scale, -scale, 1] + [width / 2, height / 2, 0]

    def turned(self, degrees: Floats) -> "Camera":
        """About this (3,) axis of the picture, by its length."""
        angle = np.linalg.norm(degrees)
        cross = np.cross(np.eye(3), degrees / (angle or 1))
        turn = np.eye(3) + np.sin(np.radians(angle)) * cross + (1 - np.cos(np.radians(angle))) * cross @ cross
        return replace(self, rotation=turn @ self.rotation)

    def shifted(self, right: float, up: float) -> "Camera":
        return replace(self, centre=self.centre + np.array([right, up]) @ self.rotation[:2])

    def zoomed(self, factor: float) -> "Camera":
        """Zooming out brings back what was cut away."""
        height = np.clip(self.half[1] / factor, *_HALF_RANGE)
        return replace(self, half=self.half * height / self.half[1], cuts=self.cuts and factor >= 1)

    def moved(self, transform: Transform) -> "Camera":
        """The same view of structures that have been moved."""
        return replace(self, centre=transform.apply(self.centre), rotation=self.rotation @ transform.rotation.T)


@dataclass(frozen=True, eq=False)
class ViewedModel:
    move: Transform
    """From its own frame into the camera's."""
    colours: Ints
    """(L, 3)."""
    shown: Bools
    sticks: Bools
    """(L,): the residues that are drawn at all, and those that are sticks in element colours."""
    style: str
    by_element: bool


@dataclass(frozen=True, eq=False)
class View:
    camera: Camera
    """In the first model's own frame."""
    models: Mapping[int, ViewedModel]
    """By their index in the pool."""
    background: str
    side_by_side: bool


def _principal_axes(points: Floats) -> Floats:
    """The chain runs to the right and upwards on the whole, so that like models are seen from the same side."""
    centred = (points - points.mean(axis=0)).astype(float)
    axes = np.linalg.eigh(centred.T @ centred)[1].T[:0:-1]
    axes *= np.where(np.arange(len(points)) @ centred @ axes.T < 0, -1, 1)[:, None]
    return np.vstack([axes, np.cross(*axes)])


def _reach(points: Floats, centre: Floats) -> float:
    return float(np.linalg.norm(points - centre, axis=1).max()) + _MARGIN
