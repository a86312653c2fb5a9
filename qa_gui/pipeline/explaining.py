"""Why a model of a pool, or one of its residues, has its quality."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from qa_gui.pipeline.estimates import panel_of
from qa_gui.pipeline.result import Assessment
from qa_gui.scores import Subject
from qa_gui.scores.quality import Breakdown, Explanation, Reason, break_down

_latest: WeakKeyDictionary[Assessment, tuple[int, Breakdown]] = WeakKeyDictionary()


def breakdown_of(assessment: Assessment, index: int) -> Breakdown:
    """The last one is kept, since a user goes from residue to residue of one model."""
    latest = _latest.get(assessment)
    if latest is None or latest[0] != index:
        panel, entry = panel_of(assessment), assessment.entries[index]
        subject = Subject(entry.model, panel.context)
        latest = _latest[assessment] = index, break_down(panel, subject, entry.plddt, entry.b_kind == "error")
    return latest[1]


def explain_model(assessment: Assessment, index: int, position: int | None = None) -> Explanation:
    """For the model, or for its residue at a position of the target. It adds up to the value in the table."""
    explanation = breakdown_of(assessment, index).explain(position)
    if position is not None:
        return explanation
    value = float(assessment.values["quality"][index])
    rest = value - explanation.value
    if assessment.settings.region and assessment.ranked_by == "quality":
        reason = Reason("region", "Region", rest, f"Only {assessment.settings.region} counts, by its expected lDDT-CA.")
    elif "interface" in assessment.values:
        reason = Reason("interface", "Interfaces", rest, "The less sure its interfaces are, the more a complex loses.")
    else:
        return explanation
    reasons = sorted([*explanation.reasons, reason], key=lambda reason: -abs(reason.effect))
    return replace(explanation, value=value, reasons=tuple(reasons))
