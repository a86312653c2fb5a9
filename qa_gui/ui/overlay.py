"""What a pane may add to the 3D view, through `Pane.show_in_3d`. Coordinates are the model's own."""

from dataclasses import dataclass, field

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores import Track
from qa_gui.structure import Density, Model


@dataclass(frozen=True, eq=False)
class Line:
    start: Floats
    end: Floats
    """(3,), Å."""
    colour: str
    label: str = ""
    """Where labels would overlap, that of the earlier line is shown."""
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class ResidueValues:
    track: Track
    values: Floats
    """(N,), on the target's positions; NaN for none."""
    bands: tuple[tuple[float, str, str], ...] = ()
    """In the place of the usual scale: the least value, the name and the colour of each."""


@dataclass(frozen=True, eq=False)
class Overlay:
    model: Model
    """An entry's. The overlay is drawn only while that is the current model."""
    lines: tuple[Line, ...] = ()
    residues: Ints = field(default_factory=lambda: np.zeros(0, int))
    """Indices into the `residues` of the entry's structure, which are drawn as sticks in element colours."""
    density: Density | None = None
    colouring: ResidueValues | None = None
    """It takes the place of the user's colouring."""
