"""What to make of a model's ligands and nucleic acids, from its rows in the table of interfaces."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.tables import Rows, of_models
from qa_gui.scores.partners import Check, check_pose

Grade = Literal["good", "doubtful", "wrong", "unknown"]

_MANY_FAILED = 3
_UNCALIBRATED = "These are checks, and no chance of being right."


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    title: str
    """A word or three, such as "Believe it"."""
    detail: str
    reasons: tuple[Check, ...] = ()
    """The weightiest first."""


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
        return Verdict("unknown", "Ion or additive", "Its place never counts against a model.", checks)
    failed = sum(not check.passed for check in checks)
    if failed >= _MANY_FAILED or not rows["contacts"].sum():
        return Verdict("wrong", "Probably wrong", _UNCALIBRATED, checks)
    if failed:
        return Verdict("doubtful", "Doubtful", _UNCALIBRATED, checks)
    return Verdict("good", "Passes the checks", _UNCALIBRATED, checks)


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
