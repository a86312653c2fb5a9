"""Which atom of one ligand is which in another, whatever their names; and the RMSD of the best such match."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, permutations

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.structure.elements import covalent_bonds
from qa_gui.structure.vectors import dot

_MOST_MATCHES = 20_000
_MOST_TWINS = 4

_Graph = tuple[tuple[bytes, ...], tuple[tuple[int, int], ...]]
"""A ligand's elements and bonds."""


@dataclass(frozen=True, eq=False)
class AtomMatches:
    """All the ways to lay the n atoms of one ligand on another's, so that elements and bonds are kept."""

    images: Ints
    """(matches, n). Those that differ only in the order of twins are there once, as they would multiply the rest."""
    twins: tuple[Ints, ...]
    """Each atom is in one of these sets. A set of several are ends of one element on one atom, as in CF3."""
    swapped: bool
    """Whether it is the second ligand that is laid on the first."""

    def rmsd(self, first: Floats, second: Floats) -> float:
        """Å: the least over all matches, for the two ligands' atoms as they lie."""
        own, other = (second, first) if self.swapped else (first, second)
        offsets = own[:, None] - other
        squares, totals = dot(offsets, offsets), np.zeros(len(self.images))
        for atoms in self.twins:
            orders = np.array(list(permutations(atoms)))
            totals += squares[orders[:, None], self.images[:, atoms]].sum(axis=2).min(axis=0)
        return float(np.sqrt(totals.min() / len(own)))


def match_atoms(xyz: Floats, elements: Array, other_xyz: Floats, other_elements: Array) -> AtomMatches | None:
    """None unless one ligand is the other, or a part of it. Bonds are judged from the heavy atoms' distances."""
    return _match_graphs(_graph(xyz, elements), _graph(other_xyz, other_elements))


def _graph(xyz: Floats, elements: Array) -> _Graph:
    return tuple(elements.tolist()), tuple((one, other) for one, other in covalent_bonds(xyz, elements).tolist())


@lru_cache(maxsize=256)
def _match_graphs(first: _Graph, second: _Graph) -> AtomMatches | None:
    """The smaller is laid on the larger, so that either may lack atoms, or have a bond too many or too few."""
    swapped = tuple(map(len, second)) < tuple(map(len, first))
    (elements, bonded), (other_elements, other_bonded) = map(
        _as_arrays, (second, first) if swapped else (first, second)
    )
    fits = (elements[:, None] == other_elements) & (bonded.sum(axis=1)[:, None] <= other_bonded.sum(axis=1))
    twins = _twins(elements, bonded)
    elder = {atom: before for atoms in twins for before, atom in pairwise(atoms)}
    order, images = _search_order(bonded, fits.sum(axis=1)), np.zeros((1, 0), np.intp)
    for done, atom in enumerate(order):
        allowed = fits[atom] & other_bonded[images[:, bonded[atom, order[:done]]]].all(axis=1)
        allowed[np.arange(len(images))[:, None], images] = False
        if atom in elder:
            allowed &= np.arange(len(other_elements)) > images[:, order.index(elder[atom]), None]
        matches, image = np.nonzero(allowed)
        images = np.column_stack([images[matches[:_MOST_MATCHES]], image[:_MOST_MATCHES]])
    return AtomMatches(images[:, np.argsort(order)], tuple(map(np.array, twins)), swapped) if len(images) else None


def _as_arrays(graph: _Graph) -> tuple[Array, Array]:
    elements, (first, second) = np.array(graph[0]), np.array(graph[1], int).reshape(-1, 2).T
    bonded = np.zeros((len(elements),) * 2, bool)
    bonded[first, second] = bonded[second, first] = True
    return elements, bonded


def _twins(elements: Array, bonded: Array) -> list[list[int]]:
    sets: dict[object, list[int]] = {}
    for atom, neighbours in enumerate(bonded):
        sets.setdefault((elements[atom], neighbours.argmax()) if neighbours.sum() == 1 else atom, []).append(atom)
    return [atoms[at : at + _MOST_TWINS] for atoms in sets.values() for at in range(0, len(atoms), _MOST_TWINS)]


def _search_order(bonded: Array, choices: Ints) -> list[int]:
    """Next is always the atom with most bonds to those before, and then with the fewest choices."""
    order, ties = [], np.zeros(len(bonded))
    for _ in bonded:
        order.append(int(np.lexsort((choices, -ties))[0]))
        ties += bonded[order[-1]]
        ties[order[-1]] = -np.inf
    return order
