"""Storing a finished assessment.

Columns and tracks are stored with their declarations, so a file shows the same whatever steps a later release has.
"""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from qa_gui.arrays import Array
from qa_gui.io import Entry, Origin
from qa_gui.matching import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.results import Result
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.stored.folder import Folder
from qa_gui.pipeline.stored.models import read_models, write_models
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.scores import Column, Output, Step, Table, Track, all_steps
from qa_gui.structure import Extras, Model, Target, extras_from_arrays, extras_to_arrays

T = TypeVar("T")


def write_group(folder: Folder, assessment: Assessment, progress: Progress) -> None:
    _write_pool(folder, assessment.pool, progress)
    _write_results(folder, assessment, progress)


def read_group(folder: Folder, inputs: frozenset[str], progress: Progress) -> Assessment:
    return _read_results(folder, _read_pool(folder, inputs, progress))


def write_shared(folder: Folder, step: Step, shared: Mapping[str, Any], target: Target) -> None:
    """Those of the objects that a step shares which can be stored."""
    stored = [each for each in step.shares if each.to_arrays and each.name in shared]
    folder.write_json("shared", [each.name for each in stored])
    for each in stored:
        assert each.to_arrays is not None
        (folder / each.name).write_named_arrays(each.to_arrays(shared[each.name], target))


def read_shared(folder: Folder, step: Step, target: Target) -> dict[str, Any]:
    names = folder.read_json("shared")
    return {
        each.name: each.from_arrays((folder / each.name).read_named_arrays(), target)
        for each in step.shares
        if each.from_arrays and each.name in names
    }


def from_json(kind: type[T], row: Mapping[str, Any]) -> T:
    """A dataclass from its fields. Those that this release does not have are passed over."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(
        **{name: tuple(value) if type(value) is list else value for name, value in row.items() if name in known}
    )


def entry_from_json(row: Mapping[str, Any], model: Model, extras: Extras | None) -> Entry:
    origins = {name: from_json(Origin, row[name]) for name in ("origin", "pae_origin") if name in row}
    return from_json(Entry, {**row, **origins, "model": model, "extras": extras})


def check_shapes(values: Mapping[str, Array], local: Mapping[str, Array], pool: Pool) -> None:
    """Raise `ValueError` unless the arrays are those of this pool."""
    shapes = [((len(pool),), values), ((len(pool), len(pool.target)), local)]
    if any(array.shape[: len(shape)] != shape for shape, arrays in shapes for array in arrays.values()):
        raise ValueError("its scores do not fit its models")


def _write_pool(folder: Folder, pool: Pool, progress: Progress) -> None:
    about = {
        "sequences": pool.target.sequences,
        "entries": [entry_to_json(entry) for entry in pool.entries],
        "problems": [asdict(problem) for problem in pool.problems],
        "native": pool.native is not None,
        "notes": pool.notes,
        "table_notes": pool.table_notes,
        "label": pool.label,
        "job": pool.job,
        "paths": list(map(str, pool.paths)),
    }
    folder.write_json("pool", about)
    write_models(folder / "models", [entry.model for entry in pool.entries], progress)
    (folder / "extras").write_named_arrays(extras_to_arrays([entry.extras for entry in pool.entries]))
    if pool.native is not None:
        write_models(folder / "native", [pool.native], silent)


def _read_pool(folder: Folder, inputs: frozenset[str], progress: Progress) -> Pool:
    about = folder.read_json("pool")
    target = Target(tuple(about["sequences"]))
    models = read_models(folder / "models", target, progress)
    extras = extras_from_arrays((folder / "extras").read_named_arrays(), models)
    return Pool(
        target,
        entries=tuple(entry_from_json(*parts) for parts in zip(about["entries"], models, extras, strict=True)),
        problems=tuple(from_json(Problem, row) for row in about["problems"]),
        native=read_models(folder / "native", target, silent)[0] if about["native"] else None,
        notes=tuple(about["notes"]),
        table_notes={name: tuple(notes) for name, notes in about["table_notes"].items()},
        label=about["label"],
        job=about["job"],
        paths=tuple(map(Path, about["paths"])),
        inputs=inputs,
    )


def entry_to_json(entry: Entry) -> dict[str, Any]:
    row = {field.name: getattr(entry, field.name) for field in fields(Entry) if field.name not in ("model", "extras")}
    return {name: asdict(value) if isinstance(value, Origin) else value for name, value in row.items() if value}


def _write_results(folder: Folder, assessment: Assessment, progress: Progress) -> None:
    rows, steps = [], all_steps()
    for place, (name, result) in enumerate(assessment.results.items()):
        progress("Saving", place, len(assessment.results))
        output, own = result.output, folder / "results" / place
        # What is known of each chain belongs in the cache. The steps of the target keep what a project needs of it.
        has_shared = bool(output.shared) and name in steps and result.scope != "sequence"
        if has_shared:
            write_shared(own, steps[name], output.shared, assessment.target)
        (own / "values").write_arrays(dict(enumerate(output.values.values())))
        (own / "local").write_arrays(dict(enumerate(output.local.values())))
        tables = [each for each in output.declared if isinstance(each, Table)]
        for number, table in enumerate(tables):
            (own / "tables" / number).write_named_arrays(output.tables[table.name])
        rows.append(
            {field.name: getattr(result, field.name) for field in fields(Result) if field.name != "output"}
            | {"step": name, "values": list(output.values), "local": list(output.local), "shared": has_shared}
            | {"columns": [asdict(each) for each in output.declared if isinstance(each, Column)]}
            | {"tracks": [asdict(each) for each in output.declared if isinstance(each, Track)]}
            | {"tables": list(map(asdict, tables))}
            | {"problems": list(map(asdict, output.problems)), "notes": output.notes, "provisional": output.provisional}
        )
    about = {"settings": assessment.settings.to_json(), "ranked_by": assessment.ranked_by, "results": rows}
    folder.write_json("assessment", about)


def _read_results(folder: Folder, pool: Pool) -> Assessment:
    about, steps, results = folder.read_json("assessment"), all_steps(), {}
    for place, row in enumerate(about["results"]):
        own, step = folder / "results" / place, steps.get(row["step"])
        values, local = ((own / kind).read_arrays(row[kind]) for kind in ("values", "local"))
        check_shapes(values, local, pool)
        tables = [_table(each) for each in row["tables"]]
        output = Output(
            values,
            local,
            shared=read_shared(own, step, pool.target) if step and row["shared"] else {},
            tables={each.name: _read_rows(own / "tables" / number, pool) for number, each in enumerate(tables)},
            declared=(*declarations(row, values, local), *tables),
            problems=tuple(from_json(Problem, each) for each in row["problems"]),
            notes=tuple(row["notes"]),
            provisional=row["provisional"],
        )
        results[row["step"]] = from_json(Result, row | {"output": output})
    assessment = Assessment.unscored(pool, Settings.from_json(about["settings"])).with_results(results)
    return replace(assessment, ranked_by=about["ranked_by"], stage="finished", waiting=None)


def _table(row: Mapping[str, Any]) -> Table:
    return from_json(Table, {**row, "columns": [from_json(Column, each) for each in row["columns"]]})


def _read_rows(folder: Folder, pool: Pool) -> dict[str, Array]:
    rows = folder.read_named_arrays()
    if (
        any(array.shape != rows["model"].shape for array in rows.values())
        or not np.isin(rows["model"], range(len(pool))).all()
    ):
        raise ValueError("its tables do not fit its models")
    return rows


def declarations(
    row: Mapping[str, Any], values: Mapping[str, Array], local: Mapping[str, Array]
) -> tuple[Column | Track, ...]:
    """The `columns` and `tracks` of a JSON object, of those that have an array."""
    columns = [from_json(Column, each) for each in row["columns"] if each["name"] in values]
    return (*columns, *(from_json(Track, each) for each in row["tracks"] if each["name"] in local))
