"""The 3D view without WebGL: a smooth CA trace with sticks and lines, sorted by depth and painted by Qt."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from qa_gui.arrays import Floats, Ints
from qa_gui.export import Camera
from qa_gui.structure import STANDARD_ATOM_NAMES
from qa_gui.ui.colouring import DENSITY_COLOUR, ELEMENT_COLOURS, LIGAND_CARBON, rgb
from qa_gui.ui.theme import translucent
from qa_gui.ui.viewer.scene import DrawnModel, Scene3D

_MOST_SEGMENTS = 3000
_MOST_DOTS = 5000
_RADII = np.array([0.6, 0.6, 0.28])  # Å: helix, strand, coil
_STICK, _LINE, _ION = 0.16, 0.11, 0.8  # Å
_LONGEST_BOND = 1.95  # Å
_FOG = 0.55

_Segments = tuple[Floats, Floats, Ints]
"""(n, 2, 3) ends, (n,) radii and (n, 3) colours."""


class PaintedCell:
    """One of a scene's views."""

    def __init__(self, scene: Scene3D, cell: int) -> None:
        self._background = rgb(scene.theme.base)
        steps = int(np.clip(_MOST_SEGMENTS // sum(len(shape.model) for shape in scene.shapes), 1, 6))
        parts = [part for place in scene.cells[cell] for part in _segments(scene, place, steps)]
        self._ends, self._radii, self._colours = map(np.concatenate, zip(*parts, strict=True))
        dots = np.concatenate([np.zeros((0, 3)), *(mesh.vertices for mesh in scene.meshes)])
        self._dots = dots[:: 1 + len(dots) // _MOST_DOTS]

    def paint(self, painter: QPainter, camera: Camera, size: QSizeF) -> None:
        front, back = camera.slab
        ends = camera.project(self._ends, size.width(), size.height())
        depth = ends[:, :, 2].mean(axis=1)
        order = depth.argsort()
        order = order[(-back < depth[order]) & (depth[order] < front)]
        if len(order):
            fog = _FOG * (depth[order[-1]] - depth[order, None]) / (np.ptp(depth[order]) + 1)
            colours = (self._colours[order] * (1 - fog) + fog * self._background).astype(int)
            widths = np.maximum(2 * self._radii[order] * camera.scale(size.width(), size.height()), 1.2)
            pen = QPen()
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            lines = ends[order, :, :2].reshape(-1, 4).tolist()
            for line, colour, width in zip(lines, colours.tolist(), widths.tolist(), strict=True):
                pen.setColor(QColor(*colour))
                pen.setWidthF(width)
                painter.setPen(pen)
                painter.drawLine(QLineF(*line))
        dots = camera.project(self._dots, size.width(), size.height())
        painter.setPen(QPen(translucent(DENSITY_COLOUR, 0.6), 1.5))
        painter.drawPoints([QPointF(x, y) for x, y, z in dots.tolist() if -back < z < front])


def _segments(scene: Scene3D, place: int, steps: int) -> Iterator[_Segments]:
    shape, colours = scene.shapes[place], scene.colours[place]
    ends, rows = _spline(shape, steps)
    yield (
        ends,
        _RADII[shape.secondary[rows]] * (1 if place in (cell[0] for cell in scene.cells) else 0.55),
        colours[rows],
    )
    rows = np.flatnonzero(scene.sticks[place] | shape.shown & (scene.style == "sticks"))
    xyz, present = shape.model.xyz[rows], shape.model.present[rows]
    near = np.linalg.norm(xyz[:, :, None] - xyz[:, None], axis=-1) < _LONGEST_BOND
    at, first, second = np.nonzero(np.triu(near & present[:, :, None] & present[:, None], 1))
    elements = STANDARD_ATOM_NAMES[shape.model.types[rows]].astype("S1")
    pairs = np.column_stack([first, second])
    yield _half_bonds(xyz[at[:, None], pairs], elements[at[:, None], pairs], colours[rows[at]])
    if partners := shape.partners:
        xyz, elements = partners.structure.xyz, partners.structure.atoms["element"]
        carbon = np.array([rgb(scene.own_colours[place] or LIGAND_CARBON)])
        yield _half_bonds(xyz[partners.bonds], elements[partners.bonds], carbon.repeat(len(partners.bonds), axis=0))
        lone = np.setdiff1d(np.arange(len(xyz)), partners.bonds)
        yield xyz[lone, None] + [[0], [0.01]], np.full(len(lone), _ION), carbon.repeat(len(lone), axis=0)
    for line in scene.lines[place]:
        points = np.linspace(line.start, line.end, 10)
        pieces = np.stack([points[:-1], points[1:]], axis=1)[:: 2 if line.dashed else 1]
        yield pieces, np.full(len(pieces), _LINE), np.full((len(pieces), 3), rgb(line.colour))


def _half_bonds(ends: Floats, elements: Ints, carbons: Ints) -> _Segments:
    """From (n, 2, 3) ends, their (n, 2) elements and the (n, 3) colour of each bond's carbon."""
    halves = np.stack([ends, ends.mean(axis=1, keepdims=True).repeat(2, axis=1)], axis=2).reshape(-1, 2, 3)
    colours = carbons.repeat(2, axis=0)
    for element, colour in ELEMENT_COLOURS.items():
        colours[elements.ravel() == element.encode()] = rgb(colour)
    return halves, np.full(len(halves), _STICK), colours


def _spline(shape: DrawnModel, steps: int) -> tuple[Floats, Ints]:
    """(segments, 2, 3) along a Catmull-Rom curve through the CA atoms, and each segment's nearest row."""
    ca, linked = shape.model.ca, np.append(shape.model.linked & shape.shown & np.roll(shape.shown, 1), False)
    second = np.flatnonzero(linked)
    first = second - 1
    controls = ca[np.stack([first - linked[first], first, second, second + linked[second + 1]], axis=1)]
    t = np.linspace(0, 1, steps + 1)[:, None]
    basis = np.hstack([t**0, t, t**2, t**3]) @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
    curve = basis @ controls
    rows = first[:, None] + (np.arange(steps) >= steps / 2)
    return np.stack([curve[:, :-1], curve[:, 1:]], axis=2).reshape(-1, 2, 3), rows.ravel()
