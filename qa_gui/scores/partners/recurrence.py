"""How often each two residues touch across an interface, over a pool. Copies of a molecule count as one."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.matching import Pool
from qa_gui.progress import Progress, silent
from qa_gui.scores.agreement import sample_poses
from qa_gui.scores.partners.survey import Survey
from qa_gui.structure import find_interfaces


@dataclass(frozen=True, eq=False)
class Recurrence:
    """Residues go by their `SiteNames`."""

    ends: Array
    """Ascending: the residues that touch another molecule in any model."""
    contacts: Array
    """Ascending."""
    counts: Ints
    """For each contact, the models that have it."""
    models: int
    """The number that were looked at: all different predictions, or an even sample of a large pool."""

    def shares(self, first: Array, second: Array) -> Floats:
        """Of the models in which these residues touch. The two arrays broadcast."""
        names = first + second
        if not len(self.contacts):
            return np.zeros(names.shape)
        places = self.contacts.searchsorted(names).clip(max=len(self.contacts) - 1)
        return (self.contacts[places] == names) * self.counts[places] / self.models

    def between(self, first: Array, second: Array) -> tuple[Ints, Floats]:
        """The (n, 2) places in two lists of residues of those that ever touch, and (n,) how often, rarest first."""
        rows, columns = (np.flatnonzero(np.isin(side, self.ends)) for side in (first, second))
        shares = self.shares(first[rows, None], second[columns])
        cells = np.argwhere(shares)
        cells = cells[shares[*cells.T].argsort(kind="stable")]
        return np.column_stack([rows[cells[:, 0]], columns[cells[:, 1]]]), shares[*cells.T]


def count_contacts(pool: Pool, progress: Progress = silent) -> Recurrence:
    entries, _ = sample_poses(pool.entries)
    found = []
    for done, entry in enumerate(entries):
        progress("Counting the pool's contacts", done, len(entries))
        survey = Survey(entry, pool.target)
        residue = survey.molecules.structure.atoms["residue"]
        pairs = [each.contacts for each in find_interfaces(entry.model)]
        pairs += [residue[each.interactions.contacts.atoms] for each in survey.interfaces]
        found.append(survey.sites.residues[np.concatenate([np.zeros((0, 2), int), *pairs])])
    names = np.concatenate([np.unique(pairs.sum(axis=1)) for pairs in found])
    return Recurrence(np.unique(np.concatenate(found)), *np.unique(names, return_counts=True), len(entries))
