"""An overview of pools of different sequences, such as designs or mutants."""

from collections.abc import Sequence
from dataclasses import dataclass

from qa_gui.errors import InputError
from qa_gui.pipeline.assessment import Assessment


@dataclass(frozen=True)
class GroupSummary:
    group: int
    """From 1, in the order of the groups."""
    label: str
    sequence: str
    """Chains are joined by ':'."""
    residues: int
    models: int
    best: str
    """The name of the top-ranked model."""
    ranked_by: str
    score: float
    """The best model's value in the column `ranked_by`."""


def group_overview(groups: Sequence[Assessment]) -> list[GroupSummary]:
    return [summarise(group, number) for number, group in enumerate(groups, 1)]


def check_predictor(group: Assessment, predictor: str) -> None:
    """Raise `InputError` unless its scores can be compared with those that rest on this predictor."""
    if group.priors and group.priors.predictor != predictor:
        raise InputError(
            f"its priors are {group.priors.predictor} and the others' are {predictor}, so their scores cannot be "
            f"compared. Give --priors builtin, or make ESM-2 available to all. {' '.join(group.notes_of('predictor'))}"
        )


def summarise(group: Assessment, number: int = 1) -> GroupSummary:
    best = group.order[0]
    return GroupSummary(
        group=number,
        label=group.pool.label,
        sequence=":".join(group.target.sequences),
        residues=len(group.target),
        models=len(group),
        best=group.entries[best].name,
        ranked_by=group.ranked_by,
        score=round(float(group.values[group.ranked_by][best]), 6) if group.ranked_by else float("nan"),
    )
