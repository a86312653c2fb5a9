"""A batch's summary table."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from qa_gui.export.cells import Cell, write_csv
from qa_gui.export.results import GROUP_HEADER
from qa_gui.pipeline import Outcome


def write_summary(path: Path, outcomes: Iterable[Outcome]) -> None:
    """One row for each group of each pool, and one for a pool that failed."""
    write_csv(path, ["pool", "status", *GROUP_HEADER, "priors", "problems", "error"], _rows(outcomes))


def _rows(outcomes: Iterable[Outcome]) -> Iterator[list[Cell]]:
    for outcome in outcomes:
        if outcome.error:
            yield [outcome.pool, "failed", *[None] * (len(GROUP_HEADER) + 2), outcome.error]
        for group in outcome.groups:
            yield [outcome.pool, "done", *astuple(group), outcome.priors, outcome.problems, None]
