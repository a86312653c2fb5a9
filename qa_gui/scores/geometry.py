"""What a model's coordinates show by themselves: secondary structure, burial and faults of geometry."""

from qa_gui.scores.declarations import GEOMETRY, Column, Track
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import Subject
from qa_gui.structure import CHECKS, count_problems


def _secondary(subject: Subject) -> Output:
    return Output(local={"secondary": subject.secondary.states, "accessibility": subject.accessibility})


def problem_counts(subject: Subject) -> dict[str, float]:
    """For `Subject.once`."""
    return count_problems(subject.model)


def _faults(subject: Subject) -> Output:
    return Output(dict(subject.once(problem_counts)))


SECONDARY = Step(
    "secondary",
    "model",
    _secondary,
    gives=(
        Track(
            "secondary",
            "Secondary structure",
            "Helix, strand or coil, by DSSP's rules.",
            letters="HEC",
            exported=False,
            priority=30,
        ),
        Track(
            "accessibility",
            "Accessibility",
            "The share of the residue that water can reach.",
            limits=(0, 1),
            exported=False,
            priority=30,
        ),
    ),
    version=1,
)
FAULTS = Step(
    "geometry",
    "model",
    _faults,
    gives=tuple(Column(check.name, check.title, check.description, "lower", GEOMETRY, 0, 10) for check in CHECKS),
    needs=("secondary",),
    version=2,
)
