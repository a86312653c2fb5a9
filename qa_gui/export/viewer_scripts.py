"""Scripts that show models in PyMOL or ChimeraX: as the window shows them, or else coloured by local quality.

Both programs run what they read, so a user's words go in only as escaped text, and objects get names of our making.
"""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.export.colours import SCALE, hex_colours
from qa_gui.export.coordinates import B_SCALE, superposed_pdb
from qa_gui.export.request import Request
from qa_gui.export.selection import models_beside, refuse_input, safe_name
from qa_gui.export.view import Camera, ViewedModel
from qa_gui.io import format_pdb, to_gemmi
from qa_gui.storage import write_text
from qa_gui.structure import Structure

_PIECE = 60
"""Characters of text to a line: PyMOL cuts long lines."""
_FIELD_OF_VIEW = 10
"""Degrees: the height of PyMOL's view, and the width of ChimeraX's."""
_SHAPE = 4 / 3
"""Of their windows, as a rule."""


def write_pymol(request: Request) -> None:
    """The coordinates are in the script itself, so that it is one file."""
    names = [safe_name(request.assessment, index) for index in request.models]
    lines = [f"# {_legend(request)}", "python", "from pymol import cmd"]
    for name, index in zip(names, request.models, strict=True):
        atoms = superposed_pdb(request, index).splitlines()
        lines += ["atoms = [", *(f"{line.rstrip()!a}," for line in atoms), "]"]
        lines.append(f"cmd.read_pdbstr('\\n'.join(atoms), {name!a})")
        about = _about(request, index)
        lines += ["about = (", *(ascii(about[at : at + _PIECE]) for at in range(0, len(about), _PIECE)), ")"]
        lines.append(f"print({name!a}, about)")
    lines.append("python end")
    palette = " ".join(colour.replace("#", "0x") for colour in hex_colours(SCALE))
    for name, index in zip(names, request.models, strict=True):
        entry, viewed = request.assessment.entries[index], request.viewed(index)
        lines += [f"as cartoon, {name}", f"show sticks, {name} and organic", f"show spheres, {name} and inorganic"]
        lines += [f"set cartoon_trace_atoms, 1, {name}"] * (not entry.model.has_backbone)
        if viewed is None:
            lines.append(f"spectrum b, {palette}, {name} and polymer.protein, 0, {B_SCALE}")
            lines += [f"disable {name}"] * (name != names[0])
        else:
            lines += _pymol_look(name, entry.structure, viewed)
    if view := request.view:
        lines += [f"bg_color 0x{view.background[1:]}", *["set grid_mode, 1"] * view.side_by_side]
    lines.append(f"set_view ({_pymol_camera(view.camera)})" if view else f"orient {names[0]}")
    write_text(request.path, "\n".join(lines) + "\n")


def write_chimerax(request: Request) -> None:
    """A command file cannot hold coordinates, so they go in a folder beside it, from where ChimeraX opens them."""
    names = [safe_name(request.assessment, index) for index in request.models]
    files = models_beside(request.path, request.assessment, request.models)
    for file in files:
        refuse_input(request.assessment, file)
    stops = np.linspace(0, B_SCALE, len(SCALE))
    palette = ":".join(f"{stop:g},{colour}" for stop, colour in zip(stops, hex_colours(SCALE), strict=True))
    lines = [f"# {_legend(request)}"]
    for name, file, index in zip(names, files, request.models, strict=True):
        write_text(file, superposed_pdb(request, index))
        lines.append("# " + _about(request, index).encode("unicode_escape").decode().replace(";", r"\x3b"))
        lines.append(f"open {file.parent.name}/{file.name} name {name}")
        if viewed := request.viewed(index):
            lines += _chimerax_look(f'##name="{name}"', request.assessment.entries[index].structure, viewed)
        else:
            lines.append(f'color byattribute bfactor ##name="{name}" & protein palette {palette}')
            lines += [f'hide ##name="{name}" models'] * (name != names[0])
    view = request.view
    lines += [f"set bgColor {view.background}", *_chimerax_camera(view.camera)] if view else ["view"]
    write_text(request.path, "\n".join(lines) + "\n")


def _pymol_look(name: str, structure: Structure, viewed: ViewedModel) -> Iterator[str]:
    """An atom's `rank` is its place in the file, whatever its chain and number."""

    def parts(values: Array) -> Iterator[tuple[str, str]]:
        rows = structure.atom_row
        for value, first, last in _runs(np.where(rows >= 0, values[rows], "")):
            yield value, f"{name} and rank {first}-{last}"

    yield from (f"color 0x{colour[1:]}, {atoms}" for colour, atoms in parts(np.array(hex_colours(viewed.colours))))
    if viewed.style != "cartoon":
        yield f"as {viewed.style}, {name} and polymer.protein"
    yield from (f"hide everything, {atoms}" for _, atoms in parts(np.where(viewed.shown, "", "hidden")))
    for _, atoms in parts(np.where(viewed.sticks, "sticks", "")):
        yield from (f"show sticks, {atoms} and not hydro", f"color atomic, {atoms} and sidechain and not elem C")
    if viewed.by_element:
        yield f"color atomic, {name} and not elem C"


def _chimerax_look(model: str, structure: Structure, viewed: ViewedModel) -> Iterator[str]:
    written = to_gemmi(structure)
    format_pdb(written)  # for the names that the file has
    residues = [(_plain(chain.name) or "?", _plain(str(each.seqid))) for chain in written[0] for each in chain]
    chains = np.array([chain for chain, _ in residues])

    def parts(values: Array) -> Iterator[tuple[str, str]]:
        for chain in dict.fromkeys(chains.tolist()):
            for value, first, last in _runs(
                np.where((structure.row >= 0) & (chains == chain), values[structure.row], "")
            ):
                yield value, f"{model} & /{chain}:{residues[first][1]}" + f"-{residues[last][1]}" * (last > first)

    protein = f"{model} & protein"
    yield from (f"hide {protein} atoms", f"style {protein} stick", f"cartoon {protein}")
    if viewed.style == "sticks":
        yield from (f"hide {protein} cartoons", f"show {protein} atoms")
    elif viewed.style == "surface":
        yield f"surface {protein}"
    yield from (f"color {part} {colour}" for colour, part in parts(np.array(hex_colours(viewed.colours))))
    yield from (f"hide {part} target acs" for _, part in parts(np.where(viewed.shown, "", "hidden")))
    for _, part in parts(np.where(viewed.sticks, "sticks", "")):
        yield from (f"show {part} atoms", f"color {part} byhetero target a")
    if viewed.by_element:
        yield f"color {protein} byhetero"


def _pymol_camera(camera: Camera) -> str:
    distance = max(camera.half[1], camera.half[0] / _SHAPE) / np.tan(np.radians(_FIELD_OF_VIEW / 2))
    front, back = camera.slab
    place = [0, 0, -distance, *camera.centre, max(distance - front, 1), distance + back, _FIELD_OF_VIEW]
    return _numbers(np.append(camera.rotation.T, place))


def _chimerax_camera(camera: Camera) -> list[str]:
    distance = max(camera.half[0], camera.half[1] * _SHAPE) / np.tan(np.radians(_FIELD_OF_VIEW / 2))
    matrix = np.column_stack([camera.rotation.T, camera.centre + distance * camera.rotation[2]])
    lines = [f"camera mono fieldOfView {_FIELD_OF_VIEW}", f"view matrix camera {_numbers(matrix)}"]
    return [*lines, f"cofr {_numbers(camera.centre)}", *[f"clip near {-camera.slab[0]:.1f}"] * camera.cuts]


def _runs(words: Array) -> Iterator[tuple[str, int, int]]:
    """Each stretch of one word but the empty one, with its first and last place."""
    start = 0
    for word, run in groupby(words.tolist()):
        count = len(list(run))
        if word:
            yield word, start, start + count - 1
        start += count


def _plain(name: str) -> str:
    return re.sub("[^A-Za-z0-9-]", "?", name)


def _numbers(values: Floats) -> str:
    return ",".join(f"{value:.5f}" for value in values.ravel())


def _legend(request: Request) -> str:
    if request.view:
        return f"DecoyLens. The view and colours are the window's. B column: {request.estimate} x {B_SCALE}."
    return f"DecoyLens. Colour and B column: {request.estimate} x {B_SCALE}, from red (0) to blue ({B_SCALE})."


def _about(request: Request, index: int) -> str:
    score = request.assessment.values[request.estimate][index]
    mark = request.mark(index)
    parts = [request.assessment.entries[index].name, f"{request.estimate} {score:.3f}", "starred" * mark.starred]
    return ", ".join(filter(None, [*parts, mark.note]))
