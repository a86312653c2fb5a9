"""What the 3D view draws, whichever way it is drawn."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.export import Camera, View, ViewedModel
from qa_gui.structure import CA, UNMOVED, Mesh, Model, Structure, Transform
from qa_gui.ui.colouring import Colouring
from qa_gui.ui.overlay import Line
from qa_gui.ui.selection import BY_ELEMENT
from qa_gui.ui.theme import Theme

Role = Literal["current", "other", "native"]
STYLES = (("cartoon", "Cartoon"), ("sticks", "Sticks"), ("surface", "Surface"))
MOST_SIDE_BY_SIDE = 4


@dataclass(frozen=True, eq=False)
class Partners:
    """A file's ligands, ions and nucleic acids, in the scene's frame."""

    structure: Structure
    file_index: Ints
    """(R,): each residue's index among all those of the file."""
    bonds: Ints
    """(B, 2): atoms."""
    pdb: str


@dataclass(frozen=True, eq=False)
class DrawnModel:
    """One structure, moved into the scene's frame."""

    name: str
    role: Role
    model: Model
    move: Transform
    """From its own frame into the scene's."""
    secondary: Ints
    """(L,): helix 0, strand 1, coil 2."""
    pdb: str
    matched: Ints
    """(L,): the current model's position for each residue, which differs where identical chains change places.
    It is -1 throughout a preview."""
    shown: Bools
    """(L,)."""
    index: int | None = None
    """Among the pool's entries."""
    partners: Partners | None = None
    colour: str = ""
    """A preview's own."""


class Atom(NamedTuple):
    """One of a scene's atoms. With a row of -1, `slot` counts the atoms of the shape's partners."""

    shape: int
    row: int
    slot: int


class Label(NamedTuple):
    point: Floats
    text: str
    cell: int = 0


@dataclass(frozen=True, eq=False)
class Scene3D:
    shapes: tuple[DrawnModel, ...]
    """The current model first."""
    colours: tuple[Ints, ...]
    """(L, 3) uint8 for each shape."""
    own_colours: tuple[str, ...]
    """For each shape that is all of one colour, that colour; else empty."""
    sticks: tuple[Bools, ...]
    """(L,) for each shape: the residues that are drawn as sticks in element colours."""
    outlined: tuple[Bools, ...]
    """(L,) for each shape: the picked residues."""
    lines: tuple[tuple[Line, ...], ...]
    """For each shape, in the scene's frame."""
    partner_sticks: Ints
    """The residues of the current model's partners that are sticks even where they are nucleotides."""
    meshes: tuple[Mesh, ...]
    colouring: Colouring
    style: str
    side_by_side: bool
    theme: Theme

    @property
    def picked(self) -> Ints:
        """The picked rows of the current model."""
        return np.flatnonzero(self.outlined[0])

    @property
    def cells(self) -> list[list[int]]:
        """The shapes in each of the views that lie side by side."""
        places = list(range(len(self.shapes)))
        return [[place] for place in places] if self.side_by_side else [places]

    @property
    def swatches(self) -> list[tuple[str, str]]:
        return [(shape.name, colour) for shape, colour in zip(self.shapes, self.own_colours, strict=True) if colour]

    def atoms(self, place: int) -> tuple[Ints, Ints, Floats]:
        """The rows, slots and coordinates of the atoms that a shape is drawn by, as in `Atom`."""
        shape = self.shapes[place]
        drawn = shape.model.present & (self.sticks[place] | shape.shown & (self.style != "cartoon"))[:, None]
        drawn[:, CA] |= shape.shown
        rows, slots = np.nonzero(drawn)
        xyz = shape.partners.structure.xyz if shape.partners else np.zeros((0, 3))
        count = np.arange(len(xyz))
        return np.append(rows, 0 * count - 1), np.append(slots, count), np.vstack([shape.model.xyz[drawn], xyz])

    def points(self) -> Floats:
        """(n, 3): all the atoms that are drawn."""
        return np.concatenate([self.atoms(place)[2] for place in range(len(self.shapes))])

    def camera_on_all(self) -> Camera:
        return Camera.on_whole(self.points())

    def view(self, camera: Camera) -> View:
        """For another viewer to show."""
        first, models = self.shapes[0].move, {}
        for shape, colours, own, sticks in zip(self.shapes, self.colours, self.own_colours, self.sticks, strict=False):
            if shape.index is not None:
                style = "cartoon" if own and self.style == "surface" and not self.side_by_side else self.style
                by_element = self.colouring.track.name == BY_ELEMENT and not own
                models[shape.index] = ViewedModel(
                    shape.move.relative_to(first), colours, shape.shown, sticks, style, by_element
                )
        return View(camera.moved(UNMOVED.relative_to(first)), models, self.theme.base, self.side_by_side)

    def place_of(self, atom: Atom) -> Floats:
        shape = self.shapes[atom.shape]
        if atom.row < 0 and shape.partners:
            return shape.partners.structure.xyz[atom.slot]
        return shape.model.xyz[atom.row, atom.slot]

    def alone(self, shape: DrawnModel) -> "Scene3D":
        """With this form of the current model, and no other."""
        return replace(self, shapes=(shape,), own_colours=("",), lines=((),), side_by_side=False)
