"""Multiple sequence alignments as profiles: a3m, aligned FASTA, Stockholm and Clustal."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.io import split_records
from qa_gui.sequence.profiles import GAP, UNKNOWN, alignment_profile
from qa_gui.sequence.stretch import Stretch
from qa_gui.structure import AMINO_ACIDS, decode

_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp)\b|\S*_consensus\b")
"""The titles of HH-suite's records that are not sequences."""
_CHAIN_LENGTHS = re.compile(r"\s*#(\d{1,5}(?:,\d{1,5})+)\s")
"""ColabFold's first line for a complex, whose chains then stand side by side in each row."""
_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_WORD = 6
"""Letters. Sharing words of this length finds the target's row without aligning every row to it."""

_SYMBOLS = np.full(256, UNKNOWN, np.int8)
_SYMBOLS[list(AMINO_ACIDS.encode())] = range(20)
_SYMBOLS[list(b"-.~")] = GAP


def read_alignment(text: str, name: str, chains: Sequence[str]) -> list[Stretch]:
    """A profile for each row that is the alignment's query or the closest to one of the target's chains."""
    stretches: list[Stretch] = []
    for part in filter(str.strip, text.split("\0")):  # MMseqs2 parts the alignments of several queries with a NUL.
        symbols = _symbols(_rows(part), name)
        lengths = _CHAIN_LENGTHS.match(part)
        edges = [0, *accumulate(map(int, lengths[1].split(",")))] if lengths else [0, symbols.shape[1]]
        for start, end in pairwise(edges):
            stretches += _stretches(symbols[:, start:end], chains)
    return stretches


def _rows(text: str) -> list[tuple[str, str]]:
    """(title, letters) for each sequence."""
    if not text.lstrip().startswith(("# STOCKHOLM", "CLUSTAL")):
        return [(record.title, record.letters) for record in split_records(text) if not _ANNOTATION.match(record.title)]
    blocks = defaultdict(list)
    for line in text.lstrip().split("\n")[1:]:
        if row := re.match(r"([^#\s]\S*)\s+([A-Za-z.~-]+)", line):
            blocks[row[1]].append(row[2].upper())
    return [(title, "".join(parts)) for title, parts in blocks.items()]


def _symbols(rows: list[tuple[str, str]], name: str) -> Ints:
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


def _stretches(symbols: Ints, chains: Sequence[str]) -> Iterator[Stretch]:
    symbols = symbols[(symbols < GAP).any(axis=1)]
    if not len(symbols):
        return
    for row in sorted({0, *(_closest_row(symbols, chain) for chain in set(chains))}):
        profile, indel = alignment_profile(symbols[:, symbols[row] != GAP])
        yield Stretch(_sequence(symbols[row]), {"profile": profile, "indel": indel})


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
