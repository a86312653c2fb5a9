"""From the user's choices to a scene."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.pipeline import Assessment
from qa_gui.structure import ATOM_NAMES, Mesh, Model, Transform, residues_near
from qa_gui.ui.colouring import colouring_of, colouring_of_values, residue_name, rgb
from qa_gui.ui.overlay import Line, Overlay
from qa_gui.ui.selection import BY_CHAIN, BY_ELEMENT, BY_MODEL, Preview
from qa_gui.ui.theme import Theme
from qa_gui.ui.viewer.scene import MOST_SIDE_BY_SIDE, Atom, DrawnModel, Scene3D

_MOST_STICKS = 40
"""More picked residues than this keep their side chains to themselves."""
_FADE = 0.55

Site = tuple[int, int]
"""A position and a slot, which name an atom in every model. After -1 comes an atom of the current one's partners."""


@dataclass(frozen=True)
class Cast:
    """Which structures are drawn, and how they are laid on one another."""

    models: tuple[int, ...]
    previews: tuple[Preview, ...] = ()
    native: bool = False
    fit: tuple[int, ...] = ()
    """The positions to fit on. With none, the common core."""
    firm_only: bool = False


@dataclass(frozen=True, eq=False)
class Look:
    colouring: str
    theme: Theme
    style: str = "cartoon"
    side_by_side: bool = False
    picked: Ints = field(default_factory=lambda: np.zeros(0, int))
    """Positions."""
    nearby: bool = False
    """Whether the side chains around the picked residues are drawn."""
    series: tuple[int, ...] = ()
    """Which of the theme's series each model has, where that is not by its place."""
    distances: tuple[tuple[Site, Site], ...] = ()
    overlays: tuple[Overlay, ...] = ()
    meshes: tuple[Mesh, ...] = ()


def compose_scene(assessment: Assessment, shapes: tuple[DrawnModel, ...], look: Look) -> Scene3D:
    side_by_side = look.side_by_side and len(shapes) > 1
    shapes = shapes[:MOST_SIDE_BY_SIDE] if side_by_side else shapes
    asked = next((overlay.colouring for overlay in look.overlays if overlay.colouring), None)
    colouring = colouring_of_values(assessment, asked) if asked else colouring_of(assessment, look.colouring)
    marked = np.concatenate([np.zeros(0, int), *(overlay.residues for overlay in look.overlays)])
    colours, own_colours, sticks, outlined, lines = [], [], [], [], []
    for place, shape in enumerate(shapes):
        leads = side_by_side or not place
        picked = np.isin(shape.matched, look.picked) & leads
        if leads and shape.index is not None and colouring.track.name != BY_MODEL:
            positions = shape.matched if colouring.track.name == BY_CHAIN else shape.model.position
            own, filled = "", colouring.colours(colouring.values[shape.index, positions])
        else:
            own = _own_colour(shape, place, look)
            filled = np.full((len(shape.model), 3), rgb(own), np.uint8)
        stuck = picked & (picked.sum() <= _MOST_STICKS)
        if look.nearby and picked.any():
            stuck = _side_chains_around(shape.model, picked) & (shape.shown | picked)
        if not place:
            stuck = stuck | np.isin(shape.model.file_index, marked)
        if picked.sum() > 2:
            rest = ~(picked | stuck)
            filled[rest] = filled[rest] * (1 - _FADE) + np.multiply(rgb(look.theme.line), _FADE)
        colours.append(filled)
        own_colours.append(own)
        sticks.append(stuck)
        outlined.append(picked)
        lines.append(_lines(shape, look) if leads else ())
    partners = shapes[0].partners
    return Scene3D(
        shapes=shapes,
        colours=tuple(colours),
        own_colours=tuple(own_colours),
        sticks=tuple(sticks),
        outlined=tuple(outlined),
        lines=tuple(lines),
        partner_sticks=np.flatnonzero(np.isin(partners.file_index if partners else [], marked)),
        meshes=tuple(_moved(mesh, shapes[0].move) for mesh in look.meshes),
        colouring=colouring,
        style="sticks" if colouring.track.name == BY_ELEMENT and look.style == "cartoon" else look.style,
        side_by_side=side_by_side,
        theme=look.theme,
    )


def describe_atom(assessment: Assessment, scene: Scene3D, atom: Atom, *, with_atom: bool) -> str:
    """As in "Leu A:52 · Quality 0.71" or "Ligand ATP B:1 · PG"."""
    shape = scene.shapes[atom.shape]
    if atom.row < 0 and shape.partners:
        structure = shape.partners.structure
        record = structure.atoms[atom.slot]
        residue = structure.residues[record["residue"]]
        kind = ("Residue", "Nucleotide", "Ligand", "Ion")[residue["kind"]]
        name, insertion, own = (
            text.decode("latin-1") for text in (residue["name"], residue["insertion"], record["name"])
        )
        return f"{kind} {name} {structure.chain_names[residue['chain']]}:{residue['number']}{insertion} · {own}"
    position = int(shape.model.position[atom.row])
    parts = [residue_name(assessment, position), ATOM_NAMES[shape.model.types[atom.row]][atom.slot] * with_atom]
    if shape.index is not None and not with_atom:
        parts.append(scene.colouring.describe(shape.index, position))
    return " · ".join(filter(None, parts))


@lru_cache(maxsize=2)
def _moved(mesh: Mesh, move: Transform) -> Mesh:
    """The same object comes back, so the page is not sent it again."""
    return Mesh(move.apply(mesh.vertices), mesh.normals @ move.rotation.T, mesh.triangles)


def _own_colour(shape: DrawnModel, place: int, look: Look) -> str:
    if shape.role == "native":
        return look.theme.text
    return shape.colour or look.theme.model_colour(place, look.series, current=look.theme.accent)


def _side_chains_around(model: Model, picked: Bools) -> Bools:
    """Of a large selection, such as a chain, only those that face the rest."""
    if picked.sum() <= _MOST_STICKS:
        return residues_near(model, model.xyz[picked][model.present[picked]])
    facing = np.zeros_like(picked)
    for side in (picked, ~picked):
        facing[side] = residues_near(model.take(side), model.xyz[~side][model.present[~side]])
    return picked if picked.all() else facing


def _lines(shape: DrawnModel, look: Look) -> tuple[Line, ...]:
    lines = []
    for sites in look.distances:
        start, end = (site_place(shape, site) for site in sites)
        if start is not None and end is not None:
            lines.append(Line(start, end, look.theme.text, f"{np.linalg.norm(end - start):.1f} Å", dashed=True))
    for line in (line for overlay in look.overlays if shape.role == "current" for line in overlay.lines):
        start, end = shape.move.apply(np.array([line.start, line.end], float))
        lines.append(replace(line, start=start, end=end))
    return tuple(lines)


def site_place(shape: DrawnModel, site: Site) -> Floats | None:
    position, slot = site
    if position < 0:
        return shape.partners.structure.xyz[slot] if shape.partners and shape.role == "current" else None
    rows = np.flatnonzero((shape.matched == position) & shape.model.present[:, slot])
    return shape.model.xyz[rows[0], slot] if len(rows) else None
