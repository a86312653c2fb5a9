"""One step's results for a whole pool, with what it takes to tell whether they still hold."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.matching import Numbering
from qa_gui.pipeline.tables import Rows, joined, of_models, stacked
from qa_gui.scores import Column, Output, Scope, Step, Table, Track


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

    def take(self, rows: Ints, gone: Collection[str] = ()) -> "Result":
        """For some of the models. gone: the names of the others."""
        if self.scope in ("sequence", "target"):
            return self
        rows, output = rows[rows < self.models], self.output
        output = replace(
            output,
            values={name: array[rows] for name, array in output.values.items()},
            local={name: array[rows] for name, array in output.local.items()},
            tables={name: of_models(table, rows) for name, table in output.tables.items()},
            problems=tuple(problem for problem in output.problems if problem.name not in gone),
        )
        if self.scope == "model":
            return replace(self, output=output, models=len(rows))
        return replace(self, output=replace(output, shared={}), key="", models=len(rows))


def with_declarations(step: Step, output: Output, numbering: Numbering) -> Output:
    """With those of the step's columns and tracks that it gave, and with a column for each chain and interface."""
    values = dict(output.values)
    declared: dict[tuple[type, str], Column | Track | Table] = {}
    for each in (*step.gives, *output.declared):
        if isinstance(each, Track) and each.name in output.local:
            declared[Track, each.name] = each
        elif isinstance(each, Table) and each.name in output.tables:
            declared[Table, each.name] = each
        elif isinstance(each, Column) and each.name in values:
            for column, array in _shown_columns(each, values[each.name], numbering):
                declared[Column, column.name], values[column.name] = column, array
    tables = {
        name: stacked([{key: np.asarray(array) for key, array in rows.items()}]) for name, rows in output.tables.items()
    }
    return replace(output, values=values, tables=tables, declared=tuple(declared.values()))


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


def joined_tables(outputs: Iterable[Output]) -> dict[str, Rows]:
    parts: dict[str, list[tuple[Table, Rows]]] = {}
    for output in outputs:
        for each in output.declared:
            if isinstance(each, Table):
                parts.setdefault(each.name, []).append((each, output.tables[each.name]))
    return {name: joined(own) for name, own in parts.items()}
