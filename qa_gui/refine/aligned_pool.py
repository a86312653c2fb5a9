"""The pool's better models, lined up with the advised one. They supply donors and second opinions."""

from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.matching import match_chains
from qa_gui.pipeline import Assessment
from qa_gui.scores.agreement import References, distinct_models
from qa_gui.structure import Model, fit_onto, length, shared_rows, with_backbone

_MOST = 24
_TEMPERATURE = 0.06
"""A model whose mean expected lDDT-CA is this much lower counts e times less."""


@dataclass(frozen=True, eq=False)
class AlignedPool:
    """R models, its members, on the L rows of the advised one, which is member 0."""

    indices: Ints
    """(R,), in the assessment."""
    models: list[Model]
    """With a backbone, and with identical chains in the advised model's order."""
    rows: Ints
    """(R, L): each model's own row, or -1."""
    ca: Floats
    """(R, L, 3), NaN where a residue is absent."""
    quality: Floats
    """(R, L): expected lDDT-CA, 0 where a residue is absent."""
    weights: Floats
    """(R,), summing to 1. Better models count for more, and near-copies share one vote."""

    def __len__(self) -> int:
        return len(self.indices)

    def distances(self, member: int) -> Floats:
        """(L,) Å from each CA to the member's, once their common core is superposed; NaN where it has none."""
        return length(fit_onto(self.models[member], self.models[0]).apply(self.ca[member]) - self.ca[0])


def align_pool(assessment: Assessment, index: int, track: str, ordered: Floats) -> AlignedPool:
    """The model at `index` and the best distinct others, with `track` as their quality.

    ordered: (L,), each of the advised model's residues' chance of being ordered.
    """
    entries, host = assessment.entries, assessment.entries[index].model
    others = [other for other in assessment.order[: 8 * _MOST].tolist() if other != index]
    candidates = np.array([index, *others])
    distinct = np.union1d(0, distinct_models([entries[other].model for other in candidates]))
    indices = candidates[distinct[:_MOST]]

    models, rows = [], np.full((len(indices), len(host)), -1)
    ca, quality = np.full((*rows.shape, 3), np.nan, np.float32), np.zeros(rows.shape, np.float32)
    for place, other in enumerate(indices):
        # The track rides in the B column, so that it follows its chains when they are exchanged.
        model = replace(entries[other].model, b_column=assessment.residue_values(track, other))
        model = with_backbone(match_chains(model, host, assessment.target))
        ours, theirs = shared_rows(host, model)
        rows[place, ours], ca[place, ours] = theirs, model.ca[theirs]
        quality[place, ours] = np.nan_to_num(model.b_column[theirs]).clip(min=0.01)
        models.append(model)
    means = quality @ (ordered / ordered.sum())
    weights = References(ca).votes * np.exp((means - means.max()) / _TEMPERATURE)
    return AlignedPool(indices, models, rows, ca, quality, weights / weights.sum())
