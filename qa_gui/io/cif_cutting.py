"""Cutting a long mmCIF text into its models, however its rows are wrapped or ordered.

gemmi parses a text in one step, which holds every other thread still and can be neither shared out nor cancelled.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Array, Ints

_STEP = 2**18
"""Bytes looked at in one go."""
_NUMBER = b"_atom_site.pdbx_pdb_model_num"
_HEADER = re.compile(rb"loop_(?:\s+_atom_site\.\S+)++")
_DATA_BLOCK = re.compile(rb"^[^!-~\n]*data_", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(rb"#(?<!\S#).*")
_WORD = np.arange(8)


class _Table(NamedTuple):
    """The atom_site of one data block."""

    header: bytes
    models: list[list[slice]]
    """Where each model's rows lie in the text."""
    stop: int


def cut_into_models(text: bytes) -> Iterator[bytes]:
    """The mmCIF text of each model, or the whole text unless each data block is known to be taken apart in full."""
    starts, tables, at = [], [], 0
    while header := _HEADER.search(text, at):
        blocks = [block.start() for block in _DATA_BLOCK.finditer(text, at, header.start())]
        if len(blocks) != 1 or not (table := _find_models(text, header)):
            break
        starts += blocks
        tables.append(table)
        at = table.stop
    if header or not tables or _DATA_BLOCK.search(text, at):
        yield text
        return
    for start, stop, table in zip(starts, [*starts[1:], len(text)], tables, strict=True):
        if len(table.models) == 1:
            yield text[start:stop]
        else:
            yield from (b"".join([table.header, *map(text.__getitem__, rows)]) for rows in table.models)


def _find_models(text: bytes, header: re.Match[bytes]) -> _Table | None:
    columns = header[0].lower().split()[1:]
    width, place = len(columns), columns.index(_NUMBER) if _NUMBER in columns else None
    row_starts, numbers, seen, at, ended = [], [], 0, header.end(), False
    while not ended:
        stop = text.find(b"\n", at + _STEP) + 1 or len(text)
        codes = np.frombuffer(_COMMENT.sub(lambda found: b" " * len(found[0]), text[at:stop]) + b" " * 8, np.uint8)
        starts, stops = np.flatnonzero(np.diff(codes > ord(" "), prepend=False)).reshape(-1, 2).T
        count = _count_values(codes, starts)
        ended = count < len(starts) or stop == len(text)
        stop = at + starts[count] if count < len(starts) else stop
        starts, stops = starts[:count], stops[:count]
        if not _are_single_words(codes, starts, stops):
            return None
        row_starts.append(at + starts[-seen % width :: width])
        if place is not None:
            own = slice((place - seen) % width, None, width)
            numbers.append(codes[starts[own, None] + _WORD] * ((stops - starts)[own, None] > _WORD))
        seen, at = seen + count, stop
    is_cut_off = at == len(text) and not text.endswith(b"\n")  # It then loses only its last model.
    if seen < width or (seen % width and not is_cut_off):
        return None
    edges = np.concatenate(row_starts)
    labels = np.concatenate(numbers).view(np.uint64)[: seen // width, 0] if numbers else np.zeros(1)
    firsts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    models: dict[int, list[slice]] = {}
    bounds = [*edges[firsts].tolist(), at]
    for label, start, stop in zip(labels[firsts].tolist(), bounds, bounds[1:], strict=False):
        models.setdefault(label, []).append(slice(start, stop))
    return _Table(b"data_model\n" + header[0] + b"\n", list(models.values()), at)


def _count_values(codes: Array, starts: Ints) -> int:
    """How many of the words come before a tag or keyword, which ends a loop."""
    for at in np.flatnonzero((codes[starts] == ord("_")) | (codes[starts + 4] == ord("_"))):
        if codes[starts[at] : starts[at] + 5].tobytes().lower().startswith((b"_", b"loop_", b"data_")):
            return int(at)
    return len(starts)


def _are_single_words(codes: Array, starts: Ints, stops: Ints) -> bool:
    """Whether no value is a text with spaces in it."""
    first = codes[starts]
    quoted = np.flatnonzero((first == ord("'")) | (first == ord('"')) | (first == ord(";")))
    return bool(((first[quoted] == codes[stops[quoted] - 1]) & (stops[quoted] - starts[quoted] > 1)).all())
