"""PDB and CASP TS text: cutting a file into models, and making each model's lines regular enough for gemmi."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, product

import gemmi
import numpy as np

from qa_gui.arrays import Array, Bools
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.readers import FormatReader, OpenFile, ParsedModel
from qa_gui.io.rosetta import pose_energies
from qa_gui.io.text import decode_text

_CHUNK = 2**19
_WIDTH = 81
"""Columns, with one for the line's end."""
_SPACE = ord(" ")
_RECORD = re.compile(r"^(?:(?:ATOM  |HETATM)[ \d]{4}\d|HEADER    |CRYST1 |PFRMAT TS)", re.MULTILINE)
_SEPARATOR = re.compile(rb"\n(?:MODEL|ENDMDL|END)(?![A-Za-z_])")
_ATOM = re.compile(rb"\n(?:ATOM[ \d]|HETATM)")
_LONG_CHAIN_ID = re.compile(
    rb"^(?:ATOM  |HETATM).{14} (\S{2,}?)(?=[ \d-]{3}\d[ A-Z]   (?:[ \d-]{4}\.\d{3}){3})", re.MULTILINE
)
_PRINTABLE = bytes(range(33, 127))
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_COORDINATE = re.compile(rb" *[-+]?(0+\.0*|\.0+) *")
_FOUR_LETTER_RESIDUES = [b"HISA", b"HISB", b"HISD", b"HISE", b"HISH", b"LYSH", b"CYSH", b"CYS2", b"ASPH", b"GLUH"]
_TER = np.frombuffer(b"TER".ljust(_WIDTH - 1) + b"\n", np.uint8)


def _recognises(head: bytes) -> bool:
    return bool(_RECORD.search(decode_text(head)))


def _split(file: OpenFile) -> Iterator[bytes]:
    """Text between two models' atoms, such as Rosetta's energies, goes with the earlier one."""
    return split_text(file, _cuts)


def split_text(file: OpenFile, find_cuts: Callable[[bytes], Iterator[int]]) -> Iterator[bytes]:
    """The text of each model, holding little more than one in memory. find_cuts: where each but the first starts."""
    text = file.head
    if not text.strip():
        raise InputError("the file is empty")
    if b"\0" in text[:512]:
        raise InputError("the file is binary or UTF-16, not plain PDB or mmCIF text")
    while True:
        size = min(max(_CHUNK, 3 * len(text)), limits.MODEL_BYTES + 1 - len(text))
        before = len(text)
        text += file.rest.read(size)
        cuts = [0, *find_cuts(text)]
        for start, stop in pairwise(cuts):
            yield text[start:stop]
        ended = len(text) - before < size
        text = text[cuts[-1] :]
        if len(text) > limits.MODEL_BYTES:
            raise InputError(f"one model is larger than the limit of {limits.MODEL_BYTES // 10**6} MB")
        if ended:
            yield text
            return


def _cuts(text: bytes) -> Iterator[int]:
    """Where each model but the first starts: at its MODEL line, or else after the last ENDMDL or END."""
    text = b"\n" + (text if b"\n" in text else text.replace(b"\r", b"\n"))
    first = _ATOM.search(text)
    at = first.end() if first else 0
    while first and (separator := _SEPARATOR.search(text, at)) and (atom := _ATOM.search(text, separator.end())):
        between = list(_SEPARATOR.finditer(text, separator.start(), atom.start()))
        chains = {text[match.start() + 22 : match.start() + 23] for match in (first, atom)}
        # Files of single chains joined with `cat` are one complex, although each ends in END.
        if len(chains) == 1 or any(match[0] != b"\nEND" for match in between):
            last = between[-1]
            yield last.start() if last[0] == b"\nMODEL" else text.index(b"\n", last.end())
            first = atom
        at = atom.end()


def parse_pdb(text: bytes) -> list[ParsedModel]:
    if not text.isascii():
        text = decode_text(text).encode("ascii", "replace")
    energies = pose_energies(text)
    unterminated = text[-200:].strip().rpartition(b"\n")[2].startswith(b"ATOM")
    try:
        structure = _read_atoms(text)
    except InputError:
        if not (names := list(dict.fromkeys(_LONG_CHAIN_ID.findall(text)))):
            raise
        structure = _read_with_long_ids(text, names)
    return [ParsedModel(structure, "Rosetta" if energies else "", energies, unterminated)]


def _read_with_long_ids(text: bytes, names: list[bytes]) -> gemmi.Structure:
    """Boltz writes a chain id of any length, which moves the later columns. Each has a stand-in while it is read."""
    stand_ins = dict(zip(names, map(bytes, product(b"!#$%&", _PRINTABLE)), strict=False))
    text = _LONG_CHAIN_ID.sub(lambda line: line[0][:20] + stand_ins.get(line[1], b" " + line[1]), text)
    structure = _read_atoms(text)
    real_names = {stand_in.decode(): name.decode() for name, stand_in in stand_ins.items()}
    for chain in structure[0]:
        chain.name = real_names.get(chain.name, chain.name)
    return structure


def _read_atoms(text: bytes) -> gemmi.Structure:
    """One model's text as a structure that has a new chain at each TER and wherever numbering starts again."""
    if b"\0" in text:
        raise InputError("the file is damaged: it holds binary data among its text")
    if len(text) > limits.MODEL_LINES and max(text.count(b"\n"), text.count(b"\r")) > limits.MODEL_LINES:
        raise InputError(f"one model has more lines than the limit of {limits.MODEL_LINES:,}")
    lines = text.splitlines()
    table = _as_table(lines)
    if (table[:, 0] == _SPACE).any():
        table = _as_table(lines := list(map(bytes.lstrip, lines)))
    record = _word(table, 0)
    is_atom = ((record == _code(b"ATOM")) & (table[:, 4] <= ord("9"))) | (record == _code(b"HETA"))
    atoms = table.compress(is_atom, axis=0)
    if not len(atoms):
        raise InputError("the file has no ATOM records")
    if len(atoms) > limits.ATOMS:
        raise InputError(f"one model has more atoms than the limit of {limits.ATOMS:,}")
    if not text.endswith((b"\n", b"\r")) and _is_cut_short(lines, is_atom[-1]):
        raise InputError("the file is truncated: it stops in the middle of an atom's line")
    _check_coordinates(atoms)
    opens_chain = np.append(_unmarked_chain_starts(atoms), False)
    opens_chain[np.flatnonzero(is_atom).searchsorted(np.flatnonzero(record == _code(b"TER ")))] = True
    starts = np.flatnonzero(opens_chain[1:-1]) + 1
    _tidy(atoms)
    atoms[:, -1] = ord("\n")
    regular = np.insert(atoms, starts, _TER, axis=0) if len(starts) else atoms
    return gemmi.read_pdb_string(regular.tobytes(), split_chain_on_ter=True)


def _as_table(lines: list[bytes]) -> Array:
    """(lines, columns) of bytes, with spaces for control characters and past the end of a line."""
    table = np.array(lines, f"S{_WIDTH}").view(np.uint8).reshape(-1, _WIDTH)
    return np.maximum(table, np.full(_WIDTH, _SPACE, np.uint8), out=table)


def _word(table: Array, start: int) -> Array:
    """Four columns as one integer a line, which is several times faster to compare and to set than a string."""
    return table[:, start : start + 4].view("<u4")[:, 0]


def _code(word: bytes) -> int:
    return int.from_bytes(word, "little")


def _field(table: Array, start: int, stop: int) -> Array:
    """Columns of a (lines, columns) table of bytes, as one string a line."""
    return table[:, start:stop].view(f"S{stop - start}")[:, 0]


def _is_cut_short(lines: list[bytes], is_atom: bool) -> bool:
    """Whether the last line lacks part of the coordinates or B value that the line before it has."""
    if not is_atom:
        return b"ATOM".startswith(lines[-1])
    wanted = 66 if len(lines) > 1 and len(lines[-2].rstrip()) >= 66 else 54
    return len(lines[-1]) < wanted


def _check_coordinates(atoms: Array) -> None:
    """gemmi reads anything that is not a number as 0, so look first. A file has only a few shapes of number."""
    shapes = np.frombuffer(_field(atoms, 30, 54).tobytes().translate(_DIGITS_AS_ZERO), np.uint64)
    ordered = np.sort(shapes)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    for shape in distinct:
        if not _COORDINATE.fullmatch(shape.tobytes()):
            line = decode_text(atoms[np.argmax(shapes == shape) // 3].tobytes())
            atom, found = " ".join(line[:27].split()), line[30:54].strip()
            if len(line.rstrip()) < 54 and "nan" not in found.lower():
                raise InputError(f"the line of '{atom}' is truncated")
            raise InputError(f"the coordinates of '{atom}' are not three numbers in columns 31 to 54: '{found}'")


def _unmarked_chain_starts(atoms: Array) -> Bools:
    """Where a chain starts with no TER and no new chain id. gemmi would merge residues that share a number."""
    starts = np.zeros(len(atoms), bool)
    segment = _word(atoms, 72)
    starts[1:] = segment[1:] != segment[:-1]
    name, residue = _word(atoms, 12), atoms[:, 19:27].view(np.uint64)[:, 0]
    starts[1:] &= residue[1:] != residue[:-1]
    if np.count_nonzero(starts) > np.count_nonzero(residue[1:] != residue[:-1]) / 4:  # the columns hold something else
        starts[:] = False
    alphas = np.flatnonzero(((name == _code(b" CA ")) | (name == _code(b"CA  "))) & (atoms[:, 16] <= ord("A")))
    identities = _field(atoms, 20, 27)[alphas].tolist()
    if len(set(identities)) < len(identities):
        firsts = np.flatnonzero(np.append(True, residue[1:] != residue[:-1]))
        seen: set[bytes] = set()
        for first, identity in zip(firsts[np.searchsorted(firsts, alphas, "right") - 1], identities, strict=True):
            if identity in seen:
                starts[first] = True
                seen.clear()
            seen.add(identity)
    return starts


def _tidy(atoms: Array) -> None:
    """Clear what old programs keep after the B value, and put names in the columns that imply their element."""
    for start in (66, 70, 72):
        _word(atoms, start)[:] = _code(b"    ")
    element, charge = atoms[:, 76:80].view("<u2").T
    element[(atoms[:, 77] < ord("A")) & (atoms[:, 76] < ord("A"))] = _code(b"  ")
    if (charge != _code(b"  ")).any():
        signed = (atoms[:, 79] == ord("+")) | (atoms[:, 79] == ord("-"))
        charge[~(signed & (atoms[:, 78] >= ord("0")) & (atoms[:, 78] <= ord("9")))] = _code(b"  ")
    if (atoms[:, 20] != _SPACE).any():
        listed = np.isin(_field(atoms, 17, 21), _FOUR_LETTER_RESIDUES)
        chains = _field(atoms, 20, 22)
        atoms[listed & ~np.isin(chains, chains[~listed]), 20] = _SPACE  # unless the letter is a chain id's first
    left = np.flatnonzero((atoms[:, 12] >= ord("A")) & (atoms[:, 15] == _SPACE) & (atoms[:, 0] == ord("A")))
    if len(left):
        atoms[left, 12:16] = np.roll(atoms[left, 12:16], 1, axis=1)


READERS = (FormatReader(_recognises, _split, parse_pdb, endings=(r"pdb\d*", "ent", "brk", "ts"), fallback=True),)
