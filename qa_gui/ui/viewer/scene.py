"""What the 3D view draws, whichever way it is drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure import Model

Role = Literal["current", "other", "native"]
STYLES = (("cartoon", "Cartoon"), ("sticks", "Sticks"), ("surface", "Surface"))

_MARGIN = 4.5  # Å
_CLOSEST = 9.0  # Å: half the height of the nearest view


@dataclass(frozen=True, eq=False)
class DrawnModel:
    """One structure, moved into the scene's frame."""

    name: str
    role: Role
    model: Model
    secondary: Ints
    """(L,): helix 0, strand 1, coil 2."""
    pdb: str
    ligands: str = ""
    """PDB text of the file's other molecules."""


@dataclass(frozen=True, eq=False)
class Scene3D:
    shapes: tuple[DrawnModel, ...]
    """The current model first."""
    colours: tuple[Ints, ...]
    """(L, 3) uint8 for each shape."""
    style: str
    picked: Ints
    """The rows of the current model whose side chains are drawn."""


@dataclass(frozen=True)
class Framing:
    centre: tuple[float, ...]
    half: tuple[float, float]
    """Å: half the width and height that must be in view."""
    depth: float
    """Å: how far the structure reaches from the centre."""
    whole: bool
    """For the whole structure, the user's rotation is undone. For a part, what lies in front of it is cut away."""


def frame_whole(points: Floats) -> Framing:
    low, high = points.min(axis=0), points.max(axis=0)
    width, height, _ = np.maximum((high - low) / 2 * 1.08 + _MARGIN, _CLOSEST).tolist()
    return Framing(tuple(((low + high) / 2).tolist()), (width, height), _reach(points, (low + high) / 2), True)


def frame_part(part: Floats, whole: Floats) -> Framing:
    centre = part.mean(axis=0)
    radius = max(_reach(part, centre), _CLOSEST)
    return Framing(tuple(centre.tolist()), (radius, radius), _reach(whole, centre), False)


def _reach(points: Floats, centre: Floats) -> float:
    return float(np.linalg.norm(points - centre, axis=1).max()) + _MARGIN
