"""All that is measured on the partners of one model."""

from functools import cached_property

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.io import Entry, Tokens
from qa_gui.scores.partners.faults import Fault, find_faults, nearest_chain
from qa_gui.scores.partners.sites import SiteNames, contact_names, name_sites
from qa_gui.structure import (
    MOST_COPIES,
    AtomPairs,
    PartnerInterface,
    Role,
    Target,
    find_molecules,
    find_partner_interfaces,
    ipsae_between,
)


class Survey:
    """Each part is worked out when it is first asked for. Molecules and atoms are those of `molecules`."""

    def __init__(self, entry: Entry, target: Target) -> None:
        self.entry, self._target, self._file = entry, target, entry.structure
        self.molecules = find_molecules(entry.model, self._file)

    @cached_property
    def interfaces(self) -> list[PartnerInterface]:
        return find_partner_interfaces(self.molecules) if self.molecules.partners else []

    @cached_property
    def faults(self) -> list[Fault]:
        return find_faults(self.molecules, self.interfaces)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Those of `interfaces`; and a partner that is apart, or touches nothing, with its nearest chain."""
        roles, touching = self.molecules.roles, [each.molecules for each in self.interfaces]
        in_medium = np.count_nonzero(roles == Role.ADDITIVE) > MOST_COPIES
        loose = set(self.molecules.partners).difference(*touching)
        nearest = [
            (nearest_chain(self.molecules, each)[0], each)
            for each in sorted(loose)
            if not (in_medium and roles[each] == Role.ADDITIVE)
        ]
        return list(dict.fromkeys([*touching, *nearest, *((fault.other, fault.partner) for fault in self.faults)]))

    @cached_property
    def sites(self) -> SiteNames:
        return name_sites(self.molecules, self._target)

    def holding(self, partner: int) -> list[PartnerInterface]:
        """The interfaces that make a partner's pose. Two strands pair alike wherever they are put."""
        roles = self.molecules.roles
        own = [each for each in self.interfaces if each.molecules[1] == partner]
        return [each for each in own if (roles[list(each.molecules)] != Role.STRAND).any()]

    def pose(self, partner: int) -> Array:
        return contact_names(self.sites.atoms, self.holding(partner))

    def plddt(self, partner: int) -> float:
        """0 to 1. NaN unless its B column is a pLDDT: what is docked into a predicted protein has one value there."""
        values = self.molecules.structure.b[self.molecules.atoms_of(partner)]
        values = values / (100 if np.nanmax(self.entry.model.b_column, initial=0) > 1 else 1)
        varies = len(values) == 1 or values.min() < values.max()
        is_plddt = self.entry.b_kind == "plddt" and varies and values.min() > 0 and values.max() <= 1
        return float(values.mean()) if is_plddt else np.nan

    def iptm(self, pair: tuple[int, int]) -> float:
        """The predictor's figure for the two chains; or for the model, if they are all that it has. Else NaN."""
        first, second = (self.molecules.file_chains[each] for each in pair)
        is_all = np.count_nonzero(self.molecules.roles != Role.UNSCORED) == 2
        overall = self.entry.figures.get("iptm", np.nan) if is_all else np.nan
        return self.entry.pair_iptm.get(first, {}).get(second, overall)

    def pair_errors(self, pae: tuple[Floats, Tokens], pairs: AtomPairs) -> Floats:
        """(n,), Å: the PAE of each two atoms' tokens, averaged over both directions. NaN for an atom that has none."""
        first, second = self._atom_tokens(pae[1])[pairs.atoms].T
        return np.where((first >= 0) & (second >= 0), (pae[0][first, second] + pae[0][second, first]) / 2, np.nan)

    def ipsae(self, pae: tuple[Floats, Tokens]) -> Floats:
        """(K, K) for the chains and strands; NaN for a molecule with no residue among the tokens."""
        roles, of_atoms = self.molecules.roles, self._atom_tokens(pae[1])
        is_polymer = np.isin(roles, (Role.CHAIN, Role.STRAND))[self.molecules.of_atoms]
        atoms = np.flatnonzero(is_polymer & (of_atoms >= 0) & pae[1].is_centre[of_atoms])
        tokens, first = np.unique(of_atoms[atoms], return_index=True)
        owners = self.molecules.of_atoms[atoms[first]]
        known = np.isin(np.arange(len(roles)), owners)
        values = ipsae_between(owners, roles == Role.STRAND, pae[0][np.ix_(tokens, tokens)])
        return np.where(np.outer(known, known), values, np.nan)

    def file_residues(self, residues: Ints) -> Ints:
        """Where these residues are in the entry's structure, ascending."""
        atoms = self.molecules.file_atoms[np.isin(self.molecules.structure.atoms["residue"], residues)]
        held = np.flatnonzero(np.isin(self._file.row, residues[residues < len(self.entry.model)]))
        return np.union1d(held, self._file.atoms["residue"][atoms[atoms >= 0]])

    def _atom_tokens(self, tokens: Tokens) -> Ints:
        """(A,): each atom's own token, or else its residue's, or -1."""
        of_file = tokens.of_atoms(self._file.atoms["residue"])
        file_atoms, rows = self.molecules.file_atoms, self.molecules.structure.atom_row
        return np.where(file_atoms >= 0, of_file[file_atoms], tokens.of_rows[rows])
