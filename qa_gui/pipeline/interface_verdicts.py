"""Whether to believe an interface: of proteins by its fitted chance, and of other partners by their checks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.tables import Rows, of_models
from qa_gui.scores.interfaces import BELIEVABLE, DOUBTFUL
from qa_gui.scores.partners import Check, check_pose

Grade = Literal["good", "doubtful", "wrong", "unknown"]

_TITLES = {"good": "Believe it", "doubtful": "Doubtful", "wrong": "Probably wrong"}
_MANY_FAILED = 3
_UNCALIBRATED = "Not calibrated: a wrong pose can pass."


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    title: str
    """A word or three, such as "Believe it"."""
    detail: str
    reasons: tuple[Check, ...] = ()
    """Those that bear it out come first."""


def describe_estimate(chance: float, dockq: float) -> str:
    return f"{np.clip(chance, 0.01, 0.99):.0%} likely to be right; interface score {dockq:.2f} out of 1"


def judge_link(assessment: Assessment, index: int, chains: tuple[int, int]) -> Verdict:
    """For two chains of the target, without the reasons."""
    if "pair_correct" not in assessment.values:
        return Verdict("unknown", "Not scored", "This pool has no estimates of its interfaces.")
    chance, dockq = (assessment.values[name][index, *chains] for name in ("pair_correct", "interface_*"))
    if not chance:
        return Verdict("wrong", "Wrong", "These chains cannot bind as they lie.")
    grade: Grade = "good" if chance >= BELIEVABLE else "doubtful" if chance >= DOUBTFUL else "wrong"
    return Verdict(grade, _TITLES[grade], f"{describe_estimate(chance, dockq)}.")


def partner_rows(assessment: Assessment, index: int) -> Rows | None:
    """Those of one model that are about a partner; None if the partners have not been checked."""
    table = assessment.tables.get("interfaces", {})
    if "burial" not in table:
        return None
    rows = of_models(table, np.array([index]))
    return chosen_rows(rows, ~np.isnan(rows["burial"]))


def chosen_rows(rows: Rows, chosen: Bools) -> Rows:
    return {name: values[chosen] for name, values in rows.items()}


def judge_pose(rows: Rows, models: int, faults: list[str]) -> Verdict:
    """rows: those of one partner, or of several that count as one. faults: what makes any of them impossible."""
    if faults:
        reasons = tuple(Check(False, f"{words[0].upper()}{words[1:]}.") for words in faults)
        return Verdict("wrong", "Impossible", "This sinks the model.", reasons)
    checks = tuple(check_pose(rows, models))
    if rows["is_additive"].all() and len(rows["model"]):
        return Verdict("unknown", "Not judged", "An ion or additive never counts against a model.", checks)
    failed = sum(not check.passed for check in checks)
    if not failed:
        return Verdict("good", "Passes the checks", _UNCALIBRATED, checks)
    grade: Grade = "wrong" if failed >= _MANY_FAILED or not rows["contacts"].sum() else "doubtful"
    return Verdict(grade, _TITLES[grade], _UNCALIBRATED, checks)


def weakest_partner(assessment: Assessment, index: int) -> str:
    """A sentence on a model with no impossible partner. Its strands count as one, and each ligand by itself."""
    if (rows := partner_rows(assessment, index)) is None:
        return ""
    rows = chosen_rows(rows, (rows["holds"] > 0) & (rows["is_additive"] == 0))
    names = np.where(rows["kind"] == "nucleic", "nucleic acid", np.strings.add("ligand ", rows["partner"]))
    verdicts = {
        name: judge_pose(chosen_rows(rows, names == name), len(assessment), [])
        for name in dict.fromkeys(names.tolist())
    }
    for grade in ("wrong", "doubtful"):
        for name, found in verdicts.items():
            if found.grade == grade:
                reason = found.reasons[0].sentence
                return f"Its {name} is {found.title.lower()}: {reason[0].lower()}{reason[1:]}"
    if len(verdicts) > 1:
        return "Its partners pass the checks."
    return "".join(f"Its {name} passes the checks." for name in verdicts)
