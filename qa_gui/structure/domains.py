"""Splitting a model into domains: the parts that hold together, by the predictor's PAE or else by their contacts."""

from itertools import pairwise

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs

NO_DOMAIN = -1
SMALLEST_DOMAIN = 30
"""Residues."""
_CONTACT = 10.0
"""Å between CB atoms."""
_BOND_TIES = 10
"""A cut through the chain counts as this many more ties, so that a domain is not made of many short stretches."""
_CONFIDENT_PAE, _PAE_WIDTH = 6.0, 1.0
"""Å: the error at which two residues count as half tied, and how sharply that changes."""
_LOOSEST_CONTACTS, _LOOSEST_PAE = 0.11, 0.2
"""A part is cut off if less than this share of its ties lead to the rest."""
_FEWEST_TIES = 1.5
"""To residues that are not near in the chain. With fewer, a stretch is a tail or a linker."""
_WINDOW, _LONGEST_LOOP = 9, 12
"""Residues."""
_LANCZOS_STEPS = 80


def split_domains(model: Model, pae: Floats | None = None) -> Ints:
    """(L,): each residue's domain, counted from 0 in the order of the rows, or NO_DOMAIN for a tail or a linker.

    pae: (L, L), Å. A domain lies within one chain, but may be made of several stretches of it. A chain that is too
    short or too loose to have a domain is one as a whole.
    """
    domains = np.full(len(model), NO_DOMAIN)
    for chain in np.unique(model.chain):
        rows = np.flatnonzero(model.chain == chain)
        ties = _contact_ties(model.take(rows)) if pae is None else _pae_ties(pae[np.ix_(rows, rows)])
        parts = _parts(ties, np.flatnonzero(_is_folded(ties)), _LOOSEST_CONTACTS if pae is None else _LOOSEST_PAE)
        own = np.full(len(rows), NO_DOMAIN if parts else 0)
        for number, part in enumerate(parts):
            own[part] = number
        own = _smoothed(own)
        for number in dict.fromkeys(own[own != NO_DOMAIN].tolist()):
            domains[rows[own == number]] = domains.max() + 1
    return domains


def _contact_ties(model: Model) -> Floats:
    ties, (first, second) = np.zeros((len(model), len(model)), np.float32), close_pairs(model.cb, _CONTACT)
    ties[first, second] = ties[second, first] = 1
    return ties


def _pae_ties(pae: Floats) -> Floats:
    return (0.5 - 0.5 * np.tanh(((pae + pae.T) / 2 - _CONFIDENT_PAE) / (2 * _PAE_WIDTH))).astype(np.float32)


def _is_folded(ties: Floats) -> Bools:
    """A short loose stretch between folded ones is a loop, and counts as folded."""
    distant = np.triu(ties, _WINDOW)
    is_tied = _moving_mean(np.minimum(distant.sum(axis=0) + distant.sum(axis=1), 6), 5) > _FEWEST_TIES
    tied = np.flatnonzero(is_tied)
    for before, after in pairwise(tied.tolist()):
        is_tied[before:after] |= after - before <= _LONGEST_LOOP + 1
    return is_tied


def _parts(ties: Floats, rows: Ints, loosest: float) -> list[Ints]:
    """Recursive spectral bisection (Shi and Malik 2000), at the cut that the least share of ties cross."""
    if len(rows) < 2 * SMALLEST_DOMAIN:
        return [rows] if len(rows) >= SMALLEST_DOMAIN else []
    # A faint tie between all keeps the order defined where there are several separate pieces.
    own = ties[np.ix_(rows, rows)] + np.float32(1e-3 / len(rows))
    degrees = own.sum(axis=1)
    scale = degrees**-0.5
    vector = _second_eigenvector(own * scale * scale[:, None], 1 / scale) * scale
    order = np.argsort(vector, kind="stable")
    own, volumes = own[np.ix_(order, order)], np.cumsum(degrees[order], dtype=float)
    crossing = np.cumsum(np.triu(own, 1).sum(axis=1) - np.tril(own, -1).sum(axis=1), dtype=float)
    places = np.argsort(order)
    earlier, later = (
        np.bincount(end(places[1:], places[:-1]), minlength=len(rows)) for end in (np.minimum, np.maximum)
    )
    crossing += _BOND_TIES * np.cumsum(earlier - later)
    sizes = np.arange(SMALLEST_DOMAIN, len(rows) - SMALLEST_DOMAIN + 1)
    shares = crossing[sizes - 1] / np.minimum(volumes[sizes - 1], volumes[-1] - volumes[sizes - 1])
    if shares.min() > loosest:
        return [rows]
    return [
        part
        for half in np.split(rows[order], [sizes[shares.argmin()]])
        for part in _parts(ties, np.sort(half), loosest)
    ]


def _smoothed(domains: Ints) -> Ints:
    """Each residue goes with most of its neighbours in the chain."""
    numbers = np.unique(domains)
    return numbers[np.argmax([_moving_mean(domains == number, _WINDOW) for number in numbers], axis=0)]


def _moving_mean(values: Floats | Bools, width: int) -> Floats:
    return np.convolve(np.pad(values, width // 2, "symmetric"), np.ones(width), "valid") / width


def _second_eigenvector(matrix: Floats, first: Floats) -> Floats:
    """Of a symmetric matrix, given the first, by Lanczos's method. A full decomposition would grow as the cube."""
    basis, vector = [first / np.linalg.norm(first)], np.linspace(-1, 1, len(matrix), dtype=np.float32)
    for _ in range(min(_LANCZOS_STEPS, len(matrix) - 1)):
        known = np.array(basis)
        for _ in range(2):  # Once leaves too much rounding error.
            vector = vector - known @ vector @ known
        if (size := np.linalg.norm(vector)) < 1e-6:
            break
        basis.append(vector / size)
        vector = matrix @ basis[-1]
    space = np.array(basis[1:])
    return np.linalg.eigh(space @ matrix @ space.T)[1][:, -1] @ space
