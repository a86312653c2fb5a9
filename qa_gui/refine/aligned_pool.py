"""The pool's better models, lined up with the one to be changed. They supply donors and second opinions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.matching import match_chains
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated
from qa_gui.scores.agreement import References, distinct_models, has_vote
from qa_gui.scores.quality import expected_order
from qa_gui.structure import Model, fit_onto, length, with_backbone

MEMBERS = 16
_TEMPERATURE = 0.08
"""A model whose mean expected lDDT-CA is this much lower counts e times less."""


@dataclass(frozen=True, eq=False)
class AlignedPool:
    """R models, its members, on the L rows of `model`. Member 0 is the one that is to be changed."""

    assessment: Assessment
    model: Model
    """Member 0, or a version of it with more residues."""
    indices: Ints
    """(R,), in the assessment, best first but for member 0."""
    models: list[Model]
    """With a backbone, and with identical chains in member 0's order."""
    origins: list[Ints]
    """For each of those, the positions that its rows have in the assessment."""

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def rows(self) -> Ints:
        """(R, L): each member's own row, or -1."""
        rows = np.full((len(self), len(self.assessment.target)), -1)
        for member, model in enumerate(self.models):
            rows[member, model.position] = np.arange(len(model))
        return rows[:, self.model.position]

    @cached_property
    def ca(self) -> Floats:
        """(R, L, 3), NaN where a residue is absent."""
        ca = np.array([model.ca[rows] for model, rows in zip(self.models, self.rows, strict=True)])
        return np.where(self.rows[..., None] >= 0, ca, np.float32(np.nan))

    def track(self, name: str) -> Floats:
        """(R, L), NaN where a residue is absent, and throughout if the assessment lacks the track."""
        if name not in self.assessment.local:
            return np.full(self.rows.shape, np.nan, np.float32)
        positions = np.array([origin[rows] for origin, rows in zip(self.origins, self.rows, strict=True)])
        return np.where(
            self.rows >= 0, self.assessment.local[name][self.indices[:, None], positions], np.float32(np.nan)
        )

    @cached_property
    def quality(self) -> Floats:
        """(R, L): expected lDDT-CA, 0 where a residue is absent."""
        return np.nan_to_num(self.track(str(self.assessment.main_track)).clip(min=0.01))

    @cached_property
    def ordered(self) -> Floats:
        """(L,): each residue's chance of having one shape to be right about, as the sequence has it."""
        if "quality_single" not in self.assessment.local:
            return np.ones(len(self.model), np.float32)
        return self.assessment.context.once(expected_order)[self.model.position]

    @cached_property
    def means(self) -> Floats:
        """(R,): each member's expected lDDT-CA."""
        return self.quality @ (self.ordered / self.ordered.sum())

    @cached_property
    def voters(self) -> Bools:
        """(R,): all but a member 0 that was made of the others."""
        voters = np.ones(len(self), bool)
        voters[0] = len(self) == 1 or not self.assessment.entries[self.indices[0]].is_made
        return voters

    @cached_property
    def votes(self) -> Floats:
        """(R,): near-copies share one."""
        votes = np.zeros(len(self), np.float32)
        votes[self.voters] = References(np.ascontiguousarray(self.ca[self.voters])).votes
        return votes

    @cached_property
    def weights(self) -> Floats:
        """(R,): the votes, with more for better models."""
        return self.votes * np.exp((self.means - self.means.max()) / _TEMPERATURE)

    def distances(self, member: int) -> Floats:
        """(L,) Å from each CA to the member's, once that chain's common core is superposed; NaN where it has none."""
        distances, other = np.full(len(self.model), np.nan, np.float32), self.models[member]
        for chain in np.intersect1d(self.model.chain, other.chain):
            rows = self.model.chain == chain
            fit = fit_onto(other.take(other.chain == chain), self.models[0].take(self.models[0].chain == chain))
            distances[rows] = length(fit.apply(self.ca[member, rows]) - self.ca[0, rows])
        return distances


def align_pool(assessment: Assessment, index: int) -> AlignedPool:
    """The model at `index` and the best distinct others that have a vote."""
    if is_outdated(assessment):
        raise InputError(OUTDATED)
    entries, host, track = assessment.entries, assessment.entries[index].model, assessment.main_track
    if (
        track is None
        or assessment.track(track).limits is None
        or np.isnan(assessment.residue_values(track, index)).any()
    ):
        raise InputError("Advice needs the score quality or quality_single, or the consensus of several models.")
    others = [
        other for other in assessment.order[: 8 * MEMBERS].tolist() if other != index and has_vote(entries[other])
    ]
    candidates = np.array([index, *others])
    distinct = np.union1d(0, distinct_models([entries[other].model for other in candidates]))
    indices = candidates[distinct[:MEMBERS]]

    models, origins = [], []
    for other in indices:
        # The positions ride in the B column, so that they follow their chains when those are exchanged.
        model = entries[other].model
        model = match_chains(replace(model, b_column=model.position.astype(np.float32)), host, assessment.target)
        models.append(with_backbone(model))
        origins.append(model.b_column.astype(int))
    return AlignedPool(assessment, host, indices, models, origins)
