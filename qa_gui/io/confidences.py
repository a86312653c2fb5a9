"""The files of confidence that predictors write beside a model: pTM, ipTM, pLDDT and PAE."""

import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import gemmi
import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import file_errors, read_whole
from qa_gui.io.origins import open_origin
from qa_gui.io.text import decode_text

_FIGURES = ("ptm", "iptm")
_FIGURE = re.compile(rb'"(i?ptm)"\s*:\s*([0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?)')
_PAE_KEYS = ("pae", "predicted_aligned_error", "token_pair_pae")

Figures = dict[str, float]
"""A predictor's own figures for one model, among `ptm` and `iptm`."""


def parse_figures(content: bytes) -> Figures:
    """pTM and ipTM from a JSON or .npz file. The JSON is only searched, since it may hold a PAE as well."""
    if _is_numpy(content):
        return plausible_figures({name: float(array.flat[0]) for name, array in _arrays(content, _FIGURES).items()})
    if not content.rstrip().endswith((b"}", b"]")):
        raise ValueError("it is not complete JSON")
    return plausible_figures({decode_text(name): float(value) for name, value in _FIGURE.findall(content)})


def plausible_figures(figures: dict[str, float]) -> Figures:
    """Those that are known and in range. Predictors write an ipTM of 0 for a model of one chain."""
    return {name: value for name, value in figures.items() if name in _FIGURES and 0 < value <= 1}


def load_pae(entry: Entry) -> Floats | None:
    """(L, L) float32, Å: the error expected at the column's residue with the model aligned on the row's.

    None if the predictor left no PAE. Raises `InputError` if its file has gone, is damaged or is another model's.
    """
    if entry.pae_origin is None:
        return None
    matrix = _load(entry, entry.pae_origin, _PAE_KEYS, dimensions=2)
    tokens = _token_indices(entry, len(matrix))
    return matrix[np.ix_(tokens, tokens)]


def load_plddt(entry: Entry, origin: Origin) -> Floats:
    """(L,) float32, from a file of one value a token."""
    values = _load(entry, origin, ("plddt",), dimensions=1)
    return values[_token_indices(entry, len(values))]


def _load(entry: Entry, origin: Origin, keys: tuple[str, ...], dimensions: int) -> Floats:
    try:
        with open_origin(origin) as file, content_errors():
            content = read_whole(file)
            document: Any = _arrays(content, keys) if _is_numpy(content) else json.loads(content)
            document = document[0] if isinstance(document, list) else document
            values = np.squeeze(np.array([document[key] for key in keys if key in document][:1], np.float32))
            if values.shape != (len(values),) * dimensions or not values.size or not np.isfinite(values).all():
                raise ValueError(f"it has no {keys[0]} of the right shape")
            return values
    except InputError as error:
        raise InputError(f"{entry.name}: {origin.member or origin.path}: {error}") from error


def _is_numpy(content: bytes) -> bool:
    return content.startswith((b"PK", np.lib.format.MAGIC_PREFIX))


def _arrays(content: bytes, keys: tuple[str, ...]) -> dict[str, Array]:
    """The named arrays of an .npz file. The one array of an .npy file takes the first name."""
    if not content.startswith(b"PK"):
        return {keys[0]: _array(content)}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        arrays = {}
        for key in keys:
            if f"{key}.npy" in archive.namelist():
                with archive.open(f"{key}.npy") as file:
                    arrays[key] = _array(read_whole(file))
        return arrays


def _array(content: bytes) -> Array:
    """np.load sets aside whatever memory the header claims, so the claim is checked first."""
    shape = re.search(rb"'shape': \(([\d, ]*)\)", content[:1024])
    if shape is None or math.prod(map(int, re.findall(rb"\d+", shape[1]))) > min(len(content), limits.MODEL_BYTES):
        raise ValueError("its array is incomplete")
    return np.load(io.BytesIO(content), allow_pickle=False)


@contextmanager
def content_errors() -> Iterator[None]:
    """Turn a failure to read or parse a predictor's file into an `InputError`."""
    try:
        with file_errors():
            yield
    except (ValueError, LookupError, TypeError, RuntimeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"the predictor's file is damaged ({error})") from error


def _token_indices(entry: Entry, count: int) -> Ints:
    """(L,): each row's index among a predictor's `count` tokens.

    A standard residue is one token and a ligand one for each heavy atom. Predictors differ on modified residues.
    """
    structure = entry.structure
    atoms, residues = structure.atoms[structure.is_heavy], len(structure.residues)
    names, name_of = np.unique(structure.residues["name"], return_inverse=True)
    standard = np.array([_is_standard(name) for name in names.tolist()])[name_of]
    heavy = np.bincount(atoms["residue"], minlength=residues)

    def first_atom(name: bytes) -> Ints:
        """(R,): its place among each residue's heavy atoms, or -1."""
        found, first = np.flatnonzero(atoms["name"] == name)[::-1], np.full(residues, -1)
        first[atoms["residue"][found]] = found - (np.cumsum(heavy) - heavy)[atoms["residue"][found]]
        return first

    alpha = first_atom(b"CA").clip(0)
    in_chain = standard | (structure.row >= 0) | ((first_atom(b"O3'") >= 0) & (first_atom(b"P") >= 0))
    ours = np.argsort(structure.row)[-len(entry.model) :]
    for single in (standard, in_chain):
        sizes = np.where(single, 1, heavy)
        if sizes.sum() == count:
            return (np.cumsum(sizes) - sizes + np.where(single, 0, alpha))[ours]
    raise InputError(f"{entry.name}: the predictor's confidence file has {count} positions, which do not fit the model")


def _is_standard(name: bytes) -> bool:
    known = gemmi.find_tabulated_residue(decode_text(name))
    return known is not None and known.is_standard()
