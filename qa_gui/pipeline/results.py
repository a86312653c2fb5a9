"""One step's results for a whole pool, with what it takes to tell whether they still hold."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Array, Bools, Ints
from qa_gui.matching import Numbering
from qa_gui.scores import Column, Output, Scope, Step, Track


@dataclass(frozen=True, eq=False)
class Result:
    output: Output
    """With arrays for the whole pool, and with the declarations of all those that are shown."""
    scope: Scope = "pool"
    edition: str = ""
    """That of the step that made it."""
    key: str = ""
    """A digest of the edition, the options and the results that went into it. Empty if it must be made again."""
    digest: str = ""
    """What stands for it in the keys of later steps."""
    models: int = 0
    """How many of the pool's models it is about, from the first."""

    def take(self, rows: Ints | Bools, gone: Collection[str] = ()) -> "Result":
        """For some of the models. gone: the names of the others."""
        if self.scope in ("sequence", "target"):
            return self
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        rows, output = rows[rows < self.models], self.output
        output = replace(
            output,
            values={name: array[rows] for name, array in output.values.items()},
            local={name: array[rows] for name, array in output.local.items()},
            problems=tuple(problem for problem in output.problems if problem.name not in gone),
        )
        if self.scope == "model":
            return replace(self, output=output, models=len(rows))
        return replace(self, output=replace(output, shared={}), key="", models=len(rows))


def with_declarations(step: Step, output: Output, numbering: Numbering) -> Output:
    """With those of the step's columns and tracks that it gave, and with a column for each chain and interface."""
    values = dict(output.values)
    declared: dict[tuple[type, str], Column | Track] = {}
    for each in (*step.gives, *output.declared):
        if isinstance(each, Track) and each.name in output.local:
            declared[Track, each.name] = each
        elif isinstance(each, Column) and each.name in values:
            for column, array in _shown_columns(each, values[each.name], numbering):
                declared[Column, column.name], values[column.name] = column, array
    return replace(output, values=values, declared=tuple(declared.values()))


def _shown_columns(column: Column, values: Array, numbering: Numbering) -> Iterator[tuple[Column, Array]]:
    if column.per == "model":
        yield column, np.asarray(values, str if column.digits is None else float)
        return
    names = numbering.chain_names
    if column.per == "chain":
        parts = {(name,): values[:, chain] for chain, name in enumerate(names)}
    else:
        touching = np.argwhere(np.triu((np.abs(values) > 0).any(axis=0), 1))
        parts = {tuple(sorted([names[one], names[other]])): values[:, one, other] for one, other in touching}
    for chains in sorted(parts):
        name = column.name.replace("*", "_".join(chains))
        title = column.title.replace("*", "/".join(chains))
        description = column.description.replace("*", " and ".join(chains))
        yield replace(column, name=name, title=title, description=description, per="model"), parts[chains].astype(float)
