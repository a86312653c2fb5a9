"""The JSON and NumPy files in which predictors write their confidence: pTM, ipTM, pLDDT and PAE."""

import io
import json
import math
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from tokenize import TokenError
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.files import file_errors, read_whole

PAE_KEYS = ("pae", "predicted_aligned_error", "token_pair_pae")
_FIGURES = {"ptm": "ptm", "iptm": "iptm", "protein_iptm": "protein_iptm", "iptm+ptm": "iptm_ptm"}
"""By a predictor's name for it, ours."""
_PAIR_KEYS = ("chain_pair_iptm", "pair_chains_iptm", "per_chain_pair_iptm", "pairwise_iptm")
_MATRIX_KEYS = "|".join((*PAE_KEYS, "pde", "token_pair_pde", "contact_probs"))
_MATRIX = re.compile(rf'"({_MATRIX_KEYS})"\s*:\s*(?=\[)'.encode())
_PAIR_LABEL = re.compile(r"[(\[ ']*(\w+)[,\-' ]+(\w+)[)\] ']*")
"""As in `A-B` and `(A, B)`."""

Figures = dict[str, float]
"""See `Entry.figures`."""


@dataclass(frozen=True)
class Summary:
    """A predictor's figures for one model."""

    figures: Figures
    pairs: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """ipTM in each direction that is given. A chain is known by its name, or by a number that follows their order."""
    keys: frozenset[str] = frozenset()
    """Of all that the file holds."""


def parse_summary(content: bytes) -> Summary:
    document = parse_document(content, (*_FIGURES, *_PAIR_KEYS))
    pairs = next((_pair_values(document[key]) for key in _PAIR_KEYS if document.get(key) is not None), {})
    return Summary(_figures(document), pairs, frozenset(document))


def parse_ranking(content: bytes) -> dict[str, Figures]:
    """Each model's figures, best model first, from a file such as AlphaFold 2's ranking_debug.json."""
    document = json.loads(content)
    tables = {key: dict(document[key]) for key in _FIGURES if key in document}
    return {str(name): _figures({key: table.get(name) for key, table in tables.items()}) for name in document["order"]}


def parse_document(content: bytes, keys: Collection[str]) -> dict[str, Any]:
    """What a file holds, by name. Only `keys` are sure to have their values; the first names an .npy file's array."""
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return {next(iter(keys)): _array(content)}
    return _npz_document(content, keys) if content.startswith(b"PK") else _json_document(content, keys)


@contextmanager
def content_errors() -> Iterator[None]:
    """Turn a failure to read or parse a predictor's file into an `InputError`."""
    try:
        with file_errors():
            yield
    except (ValueError, LookupError, TypeError, RuntimeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"the predictor's file is damaged ({error})") from error


def _figures(document: Mapping[str, Any]) -> Figures:
    """Those that are in range. Predictors write an ipTM of 0, or null, for a model of one chain."""
    found = {ours: np.array(document[key], float).item() for key, ours in _FIGURES.items() if key in document}
    return {name: value for name, value in found.items() if 0 < value <= 1}


def _pair_values(table: Any) -> dict[tuple[str, str], float]:
    """From a matrix, a mapping of mappings, or a mapping whose keys each name two chains. NaN where there is none."""
    if not isinstance(table, dict):
        matrix = np.array(table, float)
        rows = matrix.reshape(matrix.shape[-1:] * 2).tolist()
        table = {str(place): dict(enumerate(row)) for place, row in enumerate(rows)}
    pairs: dict[tuple[str, str], Any] = {}
    for label, value in table.items():
        if isinstance(value, dict):
            pairs |= {(label, str(other)): each for other, each in value.items()}
        elif both := _PAIR_LABEL.fullmatch(label):
            pairs[both[1], both[2]] = value
    return {pair: math.nan if value is None else float(value) for pair, value in pairs.items()}


def _json_document(content: bytes, keys: Collection[str]) -> dict[str, Any]:
    """The large matrices are cut out first. Most are not wanted, and NumPy reads one in half of the parser's time."""
    pieces, matrices, at = [], {}, 0
    while found := _MATRIX.search(content, at):
        limit = min((place for mark in b'"}' if (place := content.find(mark, found.end())) >= 0), default=0)
        if not (stop := content.rfind(b"]", found.end(), limit) + 1):
            raise ValueError("it is not complete JSON")
        pieces += [content[at : found.end()], b"null"]
        if (key := found[1].decode()) in keys:
            matrices[key] = content[found.end() : stop]
        at = stop
    document = json.loads(b"".join([*pieces, content[at:]]))
    document = document[0] if isinstance(document, list) else document
    return {**document} | {key: _matrix(text) for key, text in matrices.items()}


def _matrix(text: bytes) -> Floats:
    rows = text.translate(None, b" \t\r\n").strip(b"[]").split(b"],[")
    if not all(rows):
        raise ValueError("its matrix is empty")
    return np.loadtxt(rows, np.float32, comments=None, delimiter=",", ndmin=2, encoding="ascii")


def _npz_document(content: bytes, keys: Collection[str]) -> dict[str, Any]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        document: dict[str, Any] = dict.fromkeys(name.removesuffix(".npy") for name in archive.namelist())
        for key in document.keys() & keys:
            with archive.open(f"{key}.npy") as file:
                document[key] = _array(read_whole(file))
        return document


def _array(content: bytes) -> Array:
    """np.load sets aside whatever memory the header claims, so the claim is checked first."""
    shape = re.search(rb"'shape': \(([\d, ]*)\)", content[:1024])
    if shape is None or math.prod(map(int, re.findall(rb"\d+", shape[1]))) > min(len(content), limits.MODEL_BYTES):
        raise ValueError("its array is incomplete")
    return np.load(io.BytesIO(content), allow_pickle=False)
