"""Where the chains of a complex touch."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure.atom_contacts import chain_contacts
from qa_gui.structure.backbone import with_backbone
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs
from qa_gui.structure.vectors import length

ATOM_CONTACT = 5.0
"""Å between heavy atoms, as in CAPRI."""
CB_CONTACT = 8.0
"""Å between CB atoms, as in CASP."""
_FADE = 2.0
"""Å: a soft contact fades from 1 to 0 between CB_CONTACT less this and CB_CONTACT plus this."""


@dataclass(frozen=True, eq=False)
class Interface:
    chains: tuple[int, int]
    """Ascending."""
    contacts: Ints
    """(contacts, 2) rows: a residue of the first chain, and one of the second."""

    @property
    def rows(self) -> Ints:
        """Its residues in both chains, ascending."""
        return np.unique(self.contacts)


def find_interfaces(model: Model, cutoff: float = ATOM_CONTACT) -> list[Interface]:
    """Each pair of chains with atoms within `cutoff` Å. A model without side chains is judged by its CB atoms."""
    if model.has_side_chains:
        contacts = chain_contacts(model, cutoff).rows
    else:
        contacts = _cb_pairs(model, cutoff + CB_CONTACT - ATOM_CONTACT)[0]
    chains = model.chain[contacts]
    return [
        Interface((first, second), contacts[(chains[:, 0] == first) & (chains[:, 1] == second)])
        for first, second in np.unique(chains, axis=0).tolist()
    ]


def soft_contacts(model: Model) -> tuple[Ints, Floats]:
    """(n, 2) rows in different chains, and (n,) weights that fade with the CB distance. Side chains play no part."""
    rows, distances = _cb_pairs(model, CB_CONTACT + _FADE)
    return rows, ((CB_CONTACT + _FADE - distances) / (2 * _FADE)).clip(1e-6, 1)


def joining_links(values: Floats) -> Ints:
    """(2, M, chains - 1): the ends of the best interfaces that join all chains, by (M, chains, chains) figures.

    So a chain that binds nothing well has a poor link, and chains that need not touch have none.
    """
    models, chains = np.arange(len(values)), values.shape[1]
    joined, best = np.tile(np.arange(chains) == 0, (len(values), 1)), values[:, 0]
    partners, links = np.zeros(joined.shape, np.intp), []
    for _ in range(chains - 1):
        chain = np.where(joined, -np.inf, best).argmax(axis=1)
        links.append([partners[models, chain], chain])
        partners = np.where(values[models, chain] > best, chain[:, None], partners)
        joined[models, chain], best = True, np.maximum(best, values[models, chain])
    return np.moveaxis(np.array(links), 0, -1)


def assembly_mean(values: Floats) -> Floats:
    """(M,): the mean over the `joining_links`."""
    return values[np.arange(len(values))[:, None], *joining_links(values)].mean(axis=1)


def _cb_pairs(model: Model, cutoff: float) -> tuple[Ints, Floats]:
    cb = with_backbone(model).cb
    first, second = close_pairs(cb, cutoff)
    across = model.chain[first] != model.chain[second]
    first, second = first[across], second[across]
    return np.column_stack([first, second]), length(cb[first] - cb[second])
