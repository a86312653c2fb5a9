"""A model's whole PAE, laid out for a plot: the target's positions, and then every other token."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.io import Entry, load_whole_pae
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.explaining import pair_errors
from qa_gui.structure import Structure


@dataclass(frozen=True, eq=False)
class AlignedErrors:
    """For N positions and E more tokens: nucleotides, and the atoms of ligands and modified residues."""

    errors: Floats
    """(N + E, N + E), Å; NaN at positions that the model lacks."""
    structure: Structure
    atoms: Ints
    """(E,): each token's atom in `structure`."""

    @property
    def residues(self) -> Ints:
        """(E,), in `structure`."""
        return self.structure.atoms["residue"][self.atoms]

    def blocks(self) -> list[tuple[str, range]]:
        """The further tokens of each chain: its name, and their places in `errors`."""
        names = self.structure.chain_names[self.structure.residues["chain"][self.residues]]
        edges, start = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1), len(names)], len(self.errors) - len(names)
        return [(str(names[low]), range(start + low, start + high)) for low, high in pairwise(edges) if high > low]

    def token_name(self, token: int) -> str:
        """For one of the E, as in "DG B:7" and "ATP C:1 O2B"."""
        residue = self.residues[token]
        record, is_whole = self.structure.residues[residue], np.count_nonzero(self.residues == residue) == 1
        name, insertion, atom = (
            text.decode("latin-1")
            for text in (record["name"], record["insertion"], self.structure.atoms["name"][self.atoms[token]])
        )
        place = f"{self.structure.chain_names[record['chain']]}:{record['number']}{insertion}"
        return f"{name} {place}" if is_whole else f"{name} {place} {atom}"


def load_aligned_errors(entry: Entry, positions: int) -> AlignedErrors:
    """For an entry that has a PAE file, placed on a target of this length. Raises as `load_whole_pae` does."""
    whole = load_whole_pae(entry)
    assert whole is not None
    values, tokens = whole
    others = np.setdiff1d(np.arange(len(values)), tokens.of_rows)
    places = np.empty(len(values), int)
    places[tokens.of_rows], places[others] = entry.model.position, positions + np.arange(len(others))
    errors = np.full((positions + len(others),) * 2, np.nan, np.float32)
    errors[np.ix_(places, places)] = values
    return AlignedErrors(errors, entry.structure, tokens.atom[others])


def estimate_aligned_errors(assessment: Assessment, index: int) -> AlignedErrors:
    """Our own, for a model that has no PAE file. Raises as `pair_errors` does."""
    entry, errors = assessment.entries[index], np.full((len(assessment.target),) * 2, np.nan, np.float32)
    errors[np.ix_(entry.model.position, entry.model.position)] = pair_errors(assessment, index)
    return AlignedErrors(errors, entry.structure, np.zeros(0, int))
