"""A batch's summary table."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from qa_gui.export.cells import Cell, write_csv
from qa_gui.pipeline import Outcome

_OF_GROUP = ("label", "sequence", "residues", "models", "best", "ranked_by", "score")


def write_summary(path: Path, outcomes: Iterable[Outcome]) -> None:
    """One row for each group of each pool, and one for a pool that failed."""
    write_csv(path, ["pool", "status", "group", *_OF_GROUP, "priors", "problems", "error"], _rows(outcomes))


def _rows(outcomes: Iterable[Outcome]) -> Iterator[list[Cell]]:
    for outcome in outcomes:
        if outcome.error:
            yield [outcome.pool, "failed", *[None] * (len(_OF_GROUP) + 3), outcome.error]
        for number, group in enumerate(outcome.groups, 1):
            cells = [getattr(group, name) for name in _OF_GROUP]
            yield [outcome.pool, "done", number, *cells, outcome.priors, outcome.problems, None]
