"""Why a model of a pool, one of its residues or one of its interfaces has its estimate."""

from dataclasses import replace
from functools import reduce
from weakref import WeakKeyDictionary

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.plan import make_plan, with_needs
from qa_gui.pipeline.runner import Runner, expire, is_outdated
from qa_gui.pipeline.tables import of_models
from qa_gui.scores import Subject, is_residue_region
from qa_gui.scores.evidence import EXPERIMENTS
from qa_gui.scores.interfaces import INTERFACE_REASONS, estimate_interfaces, interface_effects, weakest_links
from qa_gui.scores.partners import POSE_PARTS
from qa_gui.scores.quality import Breakdown, Explanation, Panel, Reason, break_down, expected_pair_errors

OUTDATED = "These scores were made by another release. Pool > Score Again brings them up to date."
_UNDECIDED = "An experiment moves a model only against its rivals, and this one sets none ahead of it."

_panels: WeakKeyDictionary[Assessment, Panel] = WeakKeyDictionary()
_latest: WeakKeyDictionary[Assessment, tuple[int, Breakdown]] = WeakKeyDictionary()


def panel_of(assessment: Assessment) -> Panel:
    """The pool's reference models, against which `Panel.judge` estimates any other model in a few milliseconds."""
    if "quality" not in assessment.values:
        raise InputError("This needs the score quality, which was not computed for this pool.")
    if is_outdated(assessment):
        raise InputError(OUTDATED)
    if assessment not in _panels:
        whole = assessment
        if "panel" not in assessment.shared:
            with LocalExecutor(1) as executor:
                plan = with_needs(["panel"], make_plan(assessment.settings, assessment.pool))
                whole = Runner(executor).complete(expire(assessment, ["panel"]), plan)
        _panels[assessment] = whole.shared["panel"]
    return _panels[assessment]


def breakdown_of(assessment: Assessment, index: int) -> Breakdown:
    """The last one is kept, since a user goes from residue to residue of one model."""
    latest = _latest.get(assessment)
    if latest is None or latest[0] != index:
        panel, entry = panel_of(assessment), assessment.entries[index]
        subject = Subject(entry.model, assessment.context)
        latest = _latest[assessment] = index, break_down(panel, subject, entry.plddt, entry.b_kind == "error")
    return latest[1]


def pair_errors(assessment: Assessment, index: int) -> Floats:
    """(L, L), Å, over a model's residues: our own estimate of what a predictor's PAE says. NaN between chains."""
    if assessment.priors is None:
        raise InputError("This needs the score quality, which was not computed for this pool.")
    if is_outdated(assessment):
        raise InputError(OUTDATED)
    return expected_pair_errors(Subject(assessment.entries[index].model, assessment.context))


def _is_central(assessment: Assessment, index: int, position: int | None) -> bool | None:
    consensus = assessment.values["consensus"] if position is None else assessment.local["consensus"][:, position]
    return None if np.isnan(consensus[index]) else bool(consensus[index] >= np.nanmedian(consensus))


def explain_model(assessment: Assessment, index: int, position: int | None = None) -> Explanation:
    """For the model, or for its residue at a position of the target. It adds up to the value in the table."""
    explanation = breakdown_of(assessment, index).explain(position, _is_central(assessment, index, position))
    sets_ranks = len(assessment.target.sequences) == 1 or is_residue_region(assessment.settings.region)
    factor = _partner_factor(assessment, index) if sets_ranks and position is None else 1
    experiments = _experiments(assessment, index, "quality") if position is None else []
    own = assessment.values["quality"][index] if position is None else assessment.local["quality"][index, position]
    value = (float(own) - sum(each.effect for each in experiments)) / factor
    if parent := assessment.entries[index].parent:
        key, label, sentence = "parent", "Parent", f"It has the value of {parent}, plus the expected gain."
    elif position is not None and "lost_across" in assessment.local:
        key, label, sentence = "interface", "Interfaces", "Its distances to other chains may be wrong."
    elif position is None and assessment.settings.region and assessment.ranked_by == "quality":
        key, label, sentence = "region", "Region", f"Only {assessment.settings.region} counts, by its expected lDDT-CA."
    else:
        key = ""
    if key:
        explanation = _with_reason(explanation, Reason(key, label, value - explanation.value, sentence))
    return reduce(_with_reason, experiments, _with_partners(explanation, assessment, index, factor))


def explain_interface(assessment: Assessment, index: int, chains: tuple[int, int] | None = None) -> Explanation:
    """For two chains of the target, or else for the model's weakest link. It adds up to the value in the table."""
    if is_outdated(assessment):
        raise InputError(OUTDATED)
    if "pair_evidence" not in assessment.values:
        raise InputError("This needs the score interface, which was not computed for this pool.")
    evidence = assessment.values["pair_evidence"][index]
    link = chains or tuple(weakest_links(estimate_interfaces(evidence[None]).expected)[:, 0])
    value = float(assessment.values["interface_*"][index, *chains] if chains else assessment.values["interface"][index])
    factor = 1 if chains else _partner_factor(assessment, index)
    if chains:  # The experiments moved the model's estimate, and so belong to the pair that sets it.
        prior = assessment.values.get(f"prior_{assessment.ranked_by}")
        sets_rank = prior is not None and abs(prior[index] - value) < 1e-6
        experiments = _experiments(assessment, index, assessment.ranked_by) if sets_rank else []
    else:
        experiments = _experiments(assessment, index, "interface")
        value -= sum(each.effect for each in experiments)
    baseline, effects = interface_effects(evidence[link], value / factor)
    reasons = [
        Reason(key, INTERFACE_REASONS[key][0], effect, INTERFACE_REASONS[key][1 if effect > 0 else 2])
        for key, effect in sorted(effects.items(), key=lambda item: -abs(item[1]))
        if effect
    ]
    explanation = _with_partners(Explanation(baseline, value / factor, tuple(reasons)), assessment, index, factor)
    return reduce(_with_reason, experiments, explanation)


def _experiments(assessment: Assessment, index: int, estimate: str) -> list[Reason]:
    """What each of the user's experiments did, if this is the estimate that they moved."""
    values = assessment.values
    kinds = [kind for kind in EXPERIMENTS if f"prior_{estimate}" in values and f"{kind}_effect" in values]
    reasons = []
    for kind in kinds:
        (label, raises, lowers), effect = EXPERIMENTS[kind], float(values[f"{kind}_effect"][index])
        sentence = _UNDECIDED if abs(effect) < 0.001 else raises if effect > 0 else lowers
        reasons.append(Reason(kind, label, effect, sentence))
    return reasons


def explain_pose(assessment: Assessment, index: int) -> Explanation:
    """For a model that has a `pose`, which is the mean over its partners."""
    if assessment.values["is_sunk"][index]:
        return Explanation(0, 0, (_impossible_partner(assessment, index, 0),))
    rows = of_models(assessment.tables["interfaces"], np.array([index]))
    counted = np.flatnonzero((rows["is_additive"] == 0) & ~np.isnan(rows["pose"]))
    counted = counted[np.unique(rows["partner"][counted], return_index=True)[1]]
    reasons = [
        Reason(name, label, weight * float(rows[name][counted].mean()), sentence)
        for name, (weight, label, sentence) in POSE_PARTS.items()
    ]
    return reduce(_with_reason, reasons, Explanation(0, 0, ()))


def _impossible_partner(assessment: Assessment, index: int, effect: float) -> Reason:
    sentence = f"It cannot be right: {assessment.values['impossible'][index]}."
    return Reason("partners", "Impossible partner", effect, sentence)


def _partner_factor(assessment: Assessment, index: int) -> float:
    return float(assessment.values["partner_factor"][index]) if "partner_factor" in assessment.values else 1


def _with_partners(explanation: Explanation, assessment: Assessment, index: int, factor: float) -> Explanation:
    if factor == 1:
        return explanation
    effect = explanation.value * (factor - 1)
    if assessment.values["is_sunk"][index]:
        return _with_reason(explanation, _impossible_partner(assessment, index, effect))
    sentence = "Another model's ligand or nucleic acid does better in the checks."
    return _with_reason(explanation, Reason("partners", "Partner's pose", effect, sentence))


def _with_reason(explanation: Explanation, added: Reason) -> Explanation:
    reasons = sorted([*explanation.reasons, added], key=lambda reason: -abs(reason.effect))
    return replace(explanation, value=explanation.value + added.effect, reasons=tuple(reasons))
