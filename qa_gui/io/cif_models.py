"""Cutting a long mmCIF text into its models, so that they can be parsed one at a time.

gemmi parses a text in one step, which holds every other thread still and can be neither shared out nor cancelled.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_LONG_BYTES = 10**6
"""gemmi takes about 30 ms over this much."""
_NUMBER = b"_atom_site.pdbx_PDB_model_num"
_HEADER = re.compile(rb"loop_(?:\s+_atom_site\.\S+)++[ \t\r]*\n")
_DATA_BLOCK = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*data_", re.IGNORECASE | re.MULTILINE)
_AFTER_ROWS = re.compile(rb"(?:\s|#.*)*+(?:\Z|_|loop_|data_)", re.IGNORECASE)


def split_cif(text: bytes) -> Iterator[bytes]:
    """The mmCIF text of each model, or the whole text if it is not cut."""
    spans = _spans(text) if len(text) > _LONG_BYTES else []
    if len(spans) < 2:
        yield text
    else:
        yield from (opening + text[start:stop] for opening, start, stop in spans)


def _spans(text: bytes) -> list[tuple[bytes, int, int]]:
    """(opening, start, stop) of each model: its rows, or the whole data block if that has no other model.

    Empty unless each data block is known to have been taken apart in full.
    """
    starts, tables, at = [], [], 0
    while header := _HEADER.search(text, at):
        blocks = [block.start() for block in _DATA_BLOCK.finditer(text, at, header.start())]
        if len(blocks) != 1 or not (edges := _model_edges(text, header)):
            return []
        starts += blocks
        tables.append((b"data_model\n" + header[0], edges))
        at = edges[-1]
    if not tables or _DATA_BLOCK.search(text, at):
        return []
    spans = []
    for start, stop, (opening, edges) in zip(starts, [*starts[1:], len(text)], tables, strict=True):
        spans += [(b"", start, stop)] if len(edges) == 2 else [(opening, *span) for span in pairwise(edges)]
    return spans


def _model_edges(text: bytes, header: re.Match[bytes]) -> list[int]:
    """Where each model's rows start, and where the last end. Empty unless rows are lines and each model's adjoin."""
    columns = header[0].split()[1:]
    if _NUMBER not in columns:
        return []
    before = columns.index(_NUMBER)
    ending = rb"(?:[ \t]+\S+){%d}[ \t\r]*(?:\n|\Z)" % (len(columns) - before - 1)
    rows = re.compile(rb"[ \t]*(?:\S+[ \t]+){%d}(\d+)%b(?:.*[ \t]\1%b)*+" % (before, ending, ending))
    edges, numbers = [header.end()], set()
    while model := rows.match(text, edges[-1]):
        if int(model[1]) in numbers:
            return []
        numbers.add(int(model[1]))
        edges.append(model.end())
    if numbers and text.find(b"\n", edges[-1]) < 0:  # a file that is cut off loses only its last model
        edges[-1] = len(text)
    return edges if numbers and _AFTER_ROWS.match(text, edges[-1]) else []
