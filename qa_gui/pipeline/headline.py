"""What to make of a ranked pool, in a line."""

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.interface_verdicts import describe_estimate, weakest_partner
from qa_gui.scores.evidence import EXPERIMENTS
from qa_gui.scores.interfaces import BELIEVABLE, DOUBTFUL
from qa_gui.scores.quality import impossible_geometry
from qa_gui.structure import ACCEPTABLE_DOCKQ, count_problems, length, shared_rows, superpose

POOR = 0.4
"""Below this GDT_TS, a model seldom has the right fold."""
_GRADES = ((0.8, "is probably accurate"), (0.6, "probably has the right fold"), (POOR, "may have the right fold"))
_TIE_SHARE = 0.5
"""The models tied at the top are the fewest that hold this share of the chance of being the best."""
_CLEAR_LEAD = 1.5
"""A model leads only if its chance of being the best is this many times the next one's."""
_MOST_NAMED_AS_TIED = 10
_RIGHT_LIGAND = 2.0
"""Å of RMSD: the usual limit of a right pose."""
_FITS = {
    "restraints_met": "{:.0%} of restraints met",
    "saxs_chi2": "SAXS χ² {:.2f}",
    "map_cc": "map correlation {:.2f}",
}
_CHANCES = {"interface": "p_correct", "region": "region_correct"}
"""For the columns that are an expected DockQ: the chance that it is acceptable."""
_MOST_COPIES = 100
_COPY_SHIFT = 0.1
"""Å: no CA atom of a copy lies further than this from the original's."""
_FEWEST_RESIDUES = 15


def verdict(assessment: Assessment) -> str:
    """For a finished assessment: how good the best model is, and whether it stands out."""
    if (sunk := _all_sunk(assessment)) is not None:
        return sunk
    parts = _estimated, _impossible, _on_experiments, _on_partners, _misplaced_partner
    return "".join(part(assessment) for part in parts)


def _all_sunk(assessment: Assessment) -> str | None:
    """The estimates are then lowered for the partner, and would give a wrong idea of the protein."""
    best, values = assessment.order[0], assessment.values
    if not ("is_sunk" in values and values["is_sunk"][best]):
        return None
    subject = "This model is impossible:" if len(assessment) == 1 else "Every model is impossible. In the top one,"
    sentence = f"{subject} {values['impossible'][best]}."
    if assessment.ranked_by not in ("quality", "interface", "region") or "quality" not in values:
        return sentence
    alone = values[assessment.ranked_by][best] / values["partner_factor"][best]
    return f"{sentence} Its protein alone would have {assessment.column(assessment.ranked_by).title} {alone:.2f}."


def _on_experiments(assessment: Assessment) -> str:
    """How the top model fits them, and whatever their steps found to say of the whole pool."""
    best, values = assessment.order[0], assessment.values
    fits = [words.format(values[name][best]) for name, words in _FITS.items() if name in values]
    if not fits:
        return ""
    prior = values.get(f"prior_{assessment.ranked_by}")
    ahead = 0 if prior is None or assessment.entries[best].parent else np.count_nonzero(prior > prior[best])
    opening = f"Your evidence lifts it from rank {ahead + 1:,}" if ahead else "Its fit to your evidence"
    return " ".join([f" {opening}: {', '.join(fits)}.", *assessment.notes_of(*EXPERIMENTS)])


def _on_partners(assessment: Assessment) -> str:
    if "is_sunk" not in assessment.values:
        return ""
    sentences = [weakest_partner(assessment, assessment.order[0])]
    if len(sunk := assessment.order[assessment.values["is_sunk"][assessment.order]]):
        many = "One model is impossible:" if len(sunk) == 1 else f"{len(sunk):,} models are impossible; in one,"
        sentences.append(f"{many} {assessment.values['impossible'][sunk[0]].partition(';')[0]}.")
    return "".join(f" {sentence}" for sentence in sentences if sentence)


def _impossible(assessment: Assessment) -> str:
    unsound = assessment.values.get("soundness", np.ones(len(assessment))) < 1
    if not unsound.any():
        return ""
    first = next(index for index in assessment.order if unsound[index])
    entry = assessment.entries[first]
    faults = impossible_geometry(count_problems(entry.model), len(entry.model))
    subject = "It" if first == assessment.order[0] else entry.name
    more = int(unsound.sum()) - 1
    others = {0: "", 1: " So does one more."}.get(more, f" So do {more:,} more.")
    return f" {subject} has impossible geometry ({faults}), which lowers its score.{others}"


def _misplaced_partner(assessment: Assessment) -> str:
    """The mean DockQ can look acceptable although one partner is nowhere near its place."""
    weakest, nucleic, rmsd = (
        assessment.values[name][assessment.order[0]] if name in assessment.values else np.nan
        for name in ("weakest_dockq", "nucleic_dockq", "ligand_rmsd")
    )
    if weakest < ACCEPTABLE_DOCKQ:
        return f" The native shows the top model to be wrong: its weakest interface has a DockQ of {weakest:.2f}."
    if nucleic < ACCEPTABLE_DOCKQ:
        return f" The native shows the top model's nucleic acid to be misplaced: its DockQ is {nucleic:.2f}."
    return f" The native shows the top model's ligand to be {rmsd:.1f} Å off." * bool(rmsd > _RIGHT_LIGAND)


def _estimated(assessment: Assessment) -> str:
    if not assessment.ranked_by:
        return "No score could be computed for these models."
    if assessment.ranked_by in _CHANCES and _CHANCES[assessment.ranked_by] in assessment.values:
        return _on_interfaces(assessment)
    if "quality" not in assessment.values:
        return f"Ranked by {assessment.column(assessment.ranked_by).title}, which gives an order but no accuracy."
    best = assessment.order[0]
    quality, low, high = (assessment.values[name][best] for name in ("quality", "quality_low", "quality_high"))
    figures = f"{quality:.2f} out of 1, likely {low:.2f} to {high:.2f}"
    subject = "this model" if len(assessment) == 1 else "the top model"
    if assessment.ranked_by != "quality":
        region = assessment.settings.region
        by = f"the interface {region}" if region else assessment.column(assessment.ranked_by).title
        return f"Ranked by {by}. As a whole, {subject} has a quality of {figures}."
    if assessment.settings.region:
        return f"In this region, {subject} has a local quality (lDDT-CA) of {figures}. {_lead(assessment)}".strip()
    if len(assessment.target) < _FEWEST_RESIDUES:
        return f"With only {len(assessment.target)} residues there is no fold to judge, so the scores say little."
    if quality < POOR:
        lead = (
            "This model looks wrong" if len(assessment) == 1 else "Nothing in this pool looks good, even the top model"
        )
        return f"{lead} (quality {figures})."
    grade = next(words for least, words in _GRADES if quality >= least)
    return f"{subject.capitalize()} {grade} (quality {figures}). {_lead(assessment)}".strip()


def _on_interfaces(assessment: Assessment) -> str:
    best, values, region = assessment.order[0], assessment.values, assessment.settings.region
    chances, expected = values[_CHANCES[assessment.ranked_by]], values[assessment.ranked_by][best]
    model = "this model" if len(assessment) == 1 else "the top model"
    if region:
        subject = f"{model}'s interface {region}"
    else:
        subject = f"{model}'s {'interface' if len(assessment.target.sequences) == 2 else 'weakest interface'}"
    figures = describe_estimate(chances[best], expected)
    if chances[best] >= BELIEVABLE:
        return f"You can believe {subject} ({figures}). {_lead(assessment)}".strip()
    if chances[best] > 0:
        sentence = f"{subject} is {'doubtful' if chances[best] >= DOUBTFUL else 'probably wrong'} ({figures})."
    else:
        sentence = f"{model} is wrong, since a partner is out of contact or runs through another."
    if len(assessment) > 1 and chances.max() < BELIEVABLE:
        return f"No model convinces: {sentence}"
    return sentence[0].upper() + sentence[1:]


def _lead(assessment: Assessment) -> str:
    if len(assessment) == 1 or "p_best" not in assessment.values:
        return ""
    chances = assessment.values["p_best"][assessment.order]
    copies = _copies_of_leader(assessment)
    chances = np.append(chances[copies].sum(), np.delete(chances, copies))
    if len(chances) == 1:
        return "The models all have the same backbone."
    tied = 1 + int(np.searchsorted(np.nancumsum(chances), _TIE_SHARE))
    if tied == 1 and chances[0] < _CLEAR_LEAD * chances[1]:
        tied = 2
    if tied == 1:
        company = {1: "", 2: " with its copy"}.get(len(copies), f" with its {len(copies) - 1} copies")
        return f"It leads{company}, and its chance of being the best is {chances[0]:.0%}."
    if tied > _MOST_NAMED_AS_TIED:
        return "Many others are about as good: none stands out."
    return f"The top {tied + len(copies) - 1} are close to a tie."


def _copies_of_leader(assessment: Assessment) -> Ints:
    """The places in the order, from 0, of the top model and of those near the top that have the same CA atoms."""
    leader, *others = (assessment.entries[index].model for index in assessment.order[:_MOST_COPIES])
    same = [True]
    for model in others:
        rows, leader_rows = shared_rows(model, leader)
        own, theirs = model.ca[rows], leader.ca[leader_rows]
        same.append(len(rows) == len(model) and length(superpose(own, theirs).apply(own) - theirs).max() < _COPY_SHIFT)
    return np.flatnonzero(same)
