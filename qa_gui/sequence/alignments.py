"""Multiple sequence alignments as profiles: a3m, aligned FASTA, Stockholm and Clustal."""

import io
import re
import string
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.io import split_records
from qa_gui.sequence.annotation import Annotation
from qa_gui.sequence.profiles import GAP, UNKNOWN, alignment_profile
from qa_gui.structure import AMINO_ACIDS, decode

_NOT_SEQUENCE = re.compile(r"(ss|sa|aa)_(pred|conf|dssp)\b|\S*_consensus\b")
"""The titles of HH-suite's records that are not sequences."""
_CHAIN_LENGTHS = re.compile(r"\s*#(\d{1,5}(?:,\d{1,5})+)\s")
"""ColabFold's first line for a complex, whose chains then stand side by side in each row."""
_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_WORD = 6
"""Letters. Sharing words of this length finds the target's row without aligning every row to it."""

_Rows = list[tuple[str, str]]
"""(title, letters) for each sequence of one alignment."""

_SYMBOLS = np.full(256, UNKNOWN, np.int8)
_SYMBOLS[list(AMINO_ACIDS.encode())] = range(20)
_SYMBOLS[list(b"-.~")] = GAP


def read_alignment(text: str, name: str, chains: Sequence[str]) -> list[Annotation]:
    """A profile for each row that is the alignment's query or the closest to one of the target's chains."""
    annotations: list[Annotation] = []
    for part in filter(str.strip, text.split("\0")):  # MMseqs2 parts the alignments of several queries with a NUL.
        lengths = _CHAIN_LENGTHS.match(part)
        for rows in _alignments(part.lstrip(), name):
            symbols = _symbols(rows, name)
            edges = [0, *accumulate(map(int, lengths[1].split(",")))] if lengths else [0, symbols.shape[1]]
            for start, end in pairwise(edges):
                annotations += _annotations(symbols[:, start:end], chains)
    return annotations


def _alignments(text: str, name: str) -> list[_Rows]:
    if text.startswith("# STOCKHOLM"):
        # Markup is of no use here, and is often left behind when sequences or columns are taken out.
        return _read_blocks(re.sub(r"(?m)^#=.*\n", "", text), "stockholm", name)
    if text.startswith("CLUSTAL"):
        # Easel insists on these words in the title, and on a line below the last block.
        return _read_blocks(
            re.sub(".*", "CLUSTAL multiple sequence alignment", text, count=1) + "\n\n", "clustal", name
        )
    return [[(record.title, record.letters) for record in split_records(text) if not _NOT_SEQUENCE.match(record.title)]]


def _read_blocks(text: str, form: Literal["stockholm", "clustal"], name: str) -> list[_Rows]:
    from pyhmmer.easel import MSAFile

    try:
        with MSAFile(io.BytesIO(text.encode()), format=form) as file:
            alignments = list(file)
    except ValueError as error:
        cause = str(error).removeprefix("Could not parse file: ")
        raise InputError(f"{name} is not a whole {form.title()} alignment: {cause}") from error
    return [list(zip(each.names, map(str.upper, each.alignment), strict=True)) for each in alignments]


def _symbols(rows: _Rows, name: str) -> Ints:
    """(sequences, columns). In a3m, lower case marks insertions, which have no column."""
    if not rows or not rows[0][1]:
        raise InputError(f"{name} holds no sequence")
    query = rows[0][1]
    letters = [row.translate(_INSERTIONS) for _, row in rows]
    in_columns = all(len(row) == len(query) for _, row in rows)
    if in_columns and any(len(row) != len(query) for row in letters):
        letters = [row.upper() for _, row in rows]
    for (title, _), row in zip(rows, letters, strict=True):
        if odd := re.search(r"[^A-Z.~*-]", row):
            raise InputError(f"{name}: {odd.group()!r} in '{title[:30]}' is neither a residue nor a gap")
        if len(row) != len(letters[0]):
            raise InputError(
                f"{name} is not aligned, or is cut short: '{title[:30]}' has {len(row)} columns, "
                f"but the first sequence has {len(letters[0])}"
            )
    return _SYMBOLS[np.frombuffer("".join(letters).encode(), np.uint8)].reshape(len(letters), -1)


def _annotations(symbols: Ints, chains: Sequence[str]) -> Iterator[Annotation]:
    symbols = symbols[(symbols < GAP).any(axis=1)]
    if not len(symbols):
        return
    for row in sorted({0, *(_closest_row(symbols, chain) for chain in set(chains))}):
        profile, indel = alignment_profile(symbols[:, symbols[row] != GAP])
        yield Annotation(_sequence(symbols[row]), {"profile": profile, "indel": indel})


def _closest_row(symbols: Ints, chain: str) -> int:
    """Programs that align sequences among themselves put the target anywhere."""
    words = [chain[start : start + _WORD] for start in range(0, len(chain) - _WORD + 1, _WORD)]
    best = most = 0
    for row, sequence in enumerate(map(_sequence, symbols)):
        shared = sum(word in sequence for word in words)
        if shared > most:
            best, most = row, shared
        if most == len(words):
            break
    return best


def _sequence(row: Ints) -> str:
    return decode(np.minimum(row[row != GAP], GAP))
