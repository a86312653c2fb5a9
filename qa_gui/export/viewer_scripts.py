"""Scripts that show models in PyMOL or ChimeraX, superposed and coloured by local quality.

Both programs run what they read, so a user's words go in only as escaped text, and objects get names of our making.
"""

import numpy as np

from qa_gui.export.colours import SCALE, hex_colours
from qa_gui.export.coordinates import B_SCALE, superposed_pdb
from qa_gui.export.request import Request
from qa_gui.export.selection import models_beside, refuse_input, safe_name
from qa_gui.storage import write_text

_PIECE = 60
"""Characters of text to a line: PyMOL cuts long lines."""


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
    palette = " ".join(colour.replace("#", "0x") for colour in hex_colours(SCALE))
    lines += [
        "python end",
        *(
            command
            for name in names
            for command in (
                f"as cartoon, {name}",
                f"spectrum b, {palette}, {name} and polymer.protein, 0, {B_SCALE}",
                f"show sticks, {name} and organic",
                f"show spheres, {name} and inorganic",
            )
        ),
        *(f"set cartoon_trace_atoms, 1, {names[at]}" for at in _traces(request)),
        *(f"disable {name}" for name in names[1:]),
        f"orient {names[0]}",
    ]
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
        lines.append(f'color byattribute bfactor ##name="{name}" & protein palette {palette}')
    lines += [f'hide ##name="{name}" models' for name in names[1:]]
    write_text(request.path, "\n".join([*lines, "view\n"]))


def _legend(request: Request) -> str:
    return f"DecoyLens. Colour and B column: {request.estimate} x {B_SCALE}, from red (0) to blue ({B_SCALE})."


def _about(request: Request, index: int) -> str:
    score = request.assessment.values[request.estimate][index]
    mark = request.mark(index)
    parts = [request.assessment.entries[index].name, f"{request.estimate} {score:.3f}", "starred" * mark.starred]
    return ", ".join(filter(None, [*parts, mark.note]))


def _traces(request: Request) -> list[int]:
    """The places among the request's models of those that have only CA atoms."""
    return [at for at, index in enumerate(request.models) if not request.assessment.entries[index].model.has_backbone]
