"""BinaryCIF, whose models are turned into mmCIF text."""

import io
from collections.abc import Iterator
from typing import Any

import gemmi
import numpy as np

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.formats.mmcif import parse_mmcif
from qa_gui.io.optional import biotite_errors
from qa_gui.io.readers import FormatReader, OpenFile

_BYTES_A_ROW = 80
"""Of atom_site as text."""


def _recognises(head: bytes) -> bool:
    """A MessagePack map whose first key is one of BinaryCIF's."""
    return head[:1] == b"\x83" and head[2:].startswith((b"dataBlocks", b"encoder", b"version"))


def _split(file: OpenFile) -> Iterator[bytes]:
    content = file.head + file.rest.read(limits.MODEL_BYTES)
    with biotite_errors("BinaryCIF"):
        from biotite.structure.io.pdbx import BinaryCIFFile

        blocks = BinaryCIFFile.read(io.BytesIO(content)).values() if len(content) <= limits.MODEL_BYTES else None
        if blocks is None or sum(_rows(block) for block in blocks) * _BYTES_A_ROW > limits.MODEL_BYTES:
            raise InputError(f"as text it is larger than the limit of {limits.MODEL_BYTES // 10**6} MB for mmCIF")
        if not any(map(_rows, blocks)):
            raise InputError("the file has no atom_site table")
        for block in filter(_rows, blocks):
            atoms = block["atom_site"]
            links = _loop("struct_conn", block["struct_conn"], slice(None)) if "struct_conn" in block else ""
            number = atoms["pdbx_PDB_model_num"].as_array() if "pdbx_PDB_model_num" in atoms else np.zeros(_rows(block))
            order = np.argsort(number, kind="stable")
            for rows in np.split(order, np.flatnonzero(number[order][1:] != number[order][:-1]) + 1):
                yield f"data_model\n{links}{_loop('atom_site', atoms, rows)}".encode()


def _rows(block: Any) -> int:
    return block["atom_site"].row_count if "atom_site" in block else 0


def _loop(name: str, category: Any, rows: Array | slice) -> str:
    columns = [_cells(column, rows) for column in category.values()]
    lines = ["loop_", *(f"_{name}.{key}" for key in category), *map(" ".join, zip(*columns, strict=True))]
    return "\n".join(lines) + "\n"


def _cells(column: Any, rows: Array | slice) -> list[str]:
    values, places = np.unique(column.data.array[rows], return_inverse=True)
    texts = np.array([gemmi.cif.quote(text) for text in values.astype(str).tolist()] + [".", "?"])
    mask = 0 if column.mask is None else column.mask.array[rows].astype(int)
    return texts[np.where(mask, len(values) - 1 + mask, places)].tolist()


READERS = (FormatReader(_recognises, _split, parse_mmcif, endings=("bcif",)),)
