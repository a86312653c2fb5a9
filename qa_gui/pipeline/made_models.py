"""The estimates of a model that DecoyLens made.

It was drawn towards the pool's better models and the sequence's predictions, which are also what would judge it, and
its side chains bear the marks of our relaxation. So the estimates that rank it are its parent's, plus the gain that
was expected of the change, and the others may not rise above that.
"""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.pipeline.assessment import Assessment
from qa_gui.scores import Output

_NAME = "made_models"
_INHERITED = ("quality", "interface", "p_correct", "region", "region_correct", "p_best")
_CAPPED = ("quality_single", "interface_single", "consensus")
_WITH_GAIN = ("quality", "quality_single")
GDT_PER_LDDT = 0.6
"""The true gain in GDT_TS for each expected in lDDT-CA, on held-out training pools."""


def held_to_parents(assessment: Assessment) -> Assessment:
    """A model keeps any lower estimate if it lacks some of its parent's residues, or was read from a file.

    So does one whose parent is not in the pool, for which the pool's best model then stands.
    """
    assessment, entries = assessment.without(_NAME), assessment.entries
    is_made = np.array([bool(entry.parent) for entry in entries])
    if is_made.all() or not is_made.any():
        return assessment
    names = [name for name in (*_INHERITED, *_CAPPED) if name in assessment.values]
    ends = [f"{name}_{end}" for name in names for end in ("low", "high") if f"{name}_{end}" in assessment.values]
    values = {name: assessment.values[name].copy() for name in (*names, *ends)}
    local = {name: assessment.local[name].copy() for name in names if name in assessment.local}
    indices = {entry.name: index for index, entry in enumerate(entries)}
    for index in np.flatnonzero(is_made).tolist():
        entry, parent = entries[index], indices.get(entries[index].parent)
        is_whole = parent is not None and entry.origin is None and len(entry.model) >= len(entries[parent].model)
        for name in names:
            gain, may_rise = entry.expected_gain * (name in _WITH_GAIN), is_whole and name in _INHERITED
            base = np.fmax.reduce(values[name][~is_made]) if parent is None else values[name][parent]
            allowed = base + GDT_PER_LDDT * gain
            change = np.nan_to_num(allowed - values[name][index])
            for each in values.keys() & {name, f"{name}_low", f"{name}_high"}:
                values[each][index] = np.clip(values[each][index] + (change if may_rise else min(change, 0)), 0, 1)
            if name in local and parent is not None:
                local[name][index] = _held_track(local[name][index], local[name][parent], gain, may_rise=may_rise)
    if "p_best" in values:
        values["p_best"] /= np.nansum(values["p_best"])
    return assessment.with_output(_NAME, Output(values, local))


def _held_track(own: Floats, parent: Floats, gain: float, *, may_rise: bool) -> Floats:
    """Every rise, or every fall, is cut by the same share, until the mean change is the gain."""
    change = np.nan_to_num(own - parent)
    excess = change.sum() - gain * np.count_nonzero(~np.isnan(own))
    cut = change.clip(min=0) if excess > 0 else change.clip(max=0) * may_rise
    return own - cut * min(abs(excess) / (abs(cut.sum()) + 1e-9), 1)
