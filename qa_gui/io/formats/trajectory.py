"""XTC and DCD trajectories. They hold only coordinates, so each frame is written into a topology that lies beside."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.errors import InputError
from qa_gui.io.atom_names import residue_kind
from qa_gui.io.files import file_errors, open_file, read_whole, unpacked_name
from qa_gui.io.formats.mmcif import parse_mmcif
from qa_gui.io.formats.pdb import parse_pdb
from qa_gui.io.naming import natural_order
from qa_gui.io.optional import biotite_errors
from qa_gui.io.readers import FormatReader, OpenFile
from qa_gui.io.text import decode_text
from qa_gui.io.writing import format_pdb
from qa_gui.structure import ResidueKind

_XTC_MAGIC = (1995).to_bytes(4, "big")
_TOPOLOGY_ENDINGS = (".pdb", ".gro", ".cif")
_MOST_TOPOLOGIES = 30
_LINE = re.compile(rb"^(?:ATOM|HETATM|TER|ENDMDL).*", re.MULTILINE)
_SMALLEST_BOX = 20.0
"""Å. Programs that have no box write a smaller one."""
_LONGEST_STEP = 12.0
"""Å between atoms that follow each other in one molecule."""


def possible_topologies(path: Path) -> list[Path]:
    """The structure files beside a trajectory, that with its own name first. None for any other file."""
    if path.suffix.lower() not in (".xtc", ".dcd"):
        return []
    files = [file for file in path.parent.iterdir() if unpacked_name(file.name).lower().endswith(_TOPOLOGY_ENDINGS)]

    def preference(file: Path) -> tuple[object, ...]:
        stem, dot, ending = unpacked_name(file.name).rpartition(".")
        return stem != path.stem, _TOPOLOGY_ENDINGS.index(dot + ending.lower()), natural_order(file.name)

    return sorted(files, key=preference)[:_MOST_TOPOLOGIES]


def _recognises(head: bytes) -> bool:
    return head.startswith(_XTC_MAGIC) or head[4:8] == b"CORD"


def _split(file: OpenFile) -> Iterator[bytes]:
    """The PDB text of each frame, without its water."""
    path, kind = Path(file.origin.path), "XTC" if file.head.startswith(_XTC_MAGIC) else "DCD"
    if file.origin.member or path.suffix.lower() != f".{kind.lower()}":
        raise InputError(f"a trajectory is read only unpacked, from a file whose name ends in .{kind.lower()}")
    with biotite_errors(kind):
        from biotite.structure.io.dcd import DCDFile
        from biotite.structure.io.xtc import XTCFile

        template, kept, frames = b"", np.zeros(0, bool), 0
        for xyz, box, _ in (XTCFile if kind == "XTC" else DCDFile).read_iter(str(path)):
            if not template:
                template, kept = _template(_find_topology(path, len(xyz)))
            points = _made_whole(xyz[kept], box)
            if np.abs(points).max() >= 999:  # PDB's columns cannot hold it
                points = points - points.mean(axis=0)
            yield template % tuple(points.ravel().tolist())
            frames += 1
        stated = int.from_bytes(file.head[8:12], "little") if kind == "DCD" and file.head[0] else 0
        if frames < max(stated, 1):
            raise InputError(f"the trajectory is truncated: it stops after {frames} of its frames")


def _find_topology(path: Path, atoms: int) -> list[bytes]:
    counts = []
    for file in possible_topologies(path):
        with suppress(InputError), file_errors():
            lines = _pdb_lines(file)
            if (count := sum(not line.startswith(b"TER") for line in lines)) == atoms:
                return lines
            counts.append(f"{file.name} has {count:,}")
    others = f" ({', '.join(counts[:3])})" if counts else ""
    raise InputError(f"it needs a topology: put a PDB, GRO or mmCIF file of the same {atoms:,} atoms beside it{others}")


def _pdb_lines(path: Path) -> list[bytes]:
    """The atoms and TERs of a file's first model."""
    with open_file(path) as file:
        text = read_whole(file)
    name = unpacked_name(path.name).lower()
    if name.endswith(".gro"):
        return _gro_lines(text)
    if name.endswith(".cif"):
        text = format_pdb(parse_mmcif(text)[0].structure).encode()
    return _LINE.findall(text.partition(b"\nENDMDL")[0])


def _gro_lines(text: bytes) -> list[bytes]:
    with biotite_errors("GRO"):
        from biotite.structure.io.gro import GROFile

        atoms = GROFile.read(io.StringIO(decode_text(text))).get_structure(model=1)
    labels = zip(atoms.atom_name.tolist(), atoms.res_name.tolist(), atoms.res_id.tolist(), strict=True)
    return [
        f"ATOM      1 {name.rjust(len(name) + (len(name) < 4)):4.4} {residue:4.4} {number % 10_000:4}".encode()
        for name, residue, number in labels
    ]


def _template(lines: list[bytes]) -> tuple[bytes, Bools]:
    """Text with a place for each coordinate, and which atoms it has. The topology's B column is not the frames'."""
    kept, parts = [], []
    for line in lines:
        if line.startswith(b"TER"):
            parts.append(b"TER")
            continue
        kept.append(residue_kind(line[17:21].strip()) != ResidueKind.WATER)
        if kept[-1]:
            before, after = (part.replace(b"%", b"%%") for part in (line[:27].ljust(30), line[66:].rstrip()))
            parts.append(before + b"%8.3f%8.3f%8.3f  1.00  0.00" + after)
    return b"\n".join([*parts, b"END\n"]), np.array(kept)


def _made_whole(xyz: Floats, box: Floats | None) -> Floats:
    """With each molecule in one piece, and in the periodic image that is nearest to the largest."""
    if box is None or not np.diagonal(box).min() > _SMALLEST_BOX:
        return xyz

    def jumps(steps: Floats) -> Floats:
        return np.rint(steps @ np.linalg.inv(box)) @ box

    steps = np.diff(xyz.astype(float), axis=0, prepend=xyz[:1])
    shifts = jumps(steps)
    opens = np.linalg.norm(steps - shifts, axis=1) > _LONGEST_STEP
    opens[0] = True
    whole, piece = xyz - np.cumsum(shifts, axis=0), np.cumsum(opens) - 1
    sizes = np.bincount(piece)
    centres = np.add.reduceat(whole, np.flatnonzero(opens)) / sizes[:, None]
    return whole - jumps(centres - centres[sizes.argmax()])[piece]


READERS = (FormatReader(_recognises, _split, parse_pdb, endings=("xtc", "dcd")),)
