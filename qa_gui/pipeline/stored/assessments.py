"""Storing a finished assessment.

Columns and tracks are stored with their definitions, so a file shows the same whatever scores a later release has.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from qa_gui.arrays import Array
from qa_gui.io import Entry, Origin
from qa_gui.pipeline.columns import Column, Track
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.stored.folder import Folder
from qa_gui.pipeline.stored.models import read_models, write_models
from qa_gui.pipeline.stored.priors import read_priors, write_priors
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.scores import Context
from qa_gui.scores.papers import Sampling
from qa_gui.scores.papers.hmm import Hmm
from qa_gui.structure import Extras, Model, Target, extras_from_arrays, extras_to_arrays

T = TypeVar("T")

_TEXTS = ("label", "fingerprint", "ranked_by")
_NOTES = ("reading_notes", "preparation_notes")


def write_groups(folder: Folder, groups: Sequence[Assessment], progress: Progress) -> None:
    folder.write_json("groups", {"count": len(groups), "inputs": sorted(set().union(*(g.inputs for g in groups)))})
    for number, assessment in enumerate(groups, 1):
        _write_assessment(folder / number, assessment, progress)


def read_stored_groups(folder: Folder, progress: Progress) -> list[Assessment]:
    about = folder.read_json("groups")
    inputs = frozenset(about["inputs"])
    return [_read_assessment(folder / number, inputs, progress) for number in range(1, max(about["count"], 1) + 1)]


def _write_assessment(folder: Folder, assessment: Assessment, progress: Progress) -> None:
    context, sampling = assessment.context, assessment.sampling
    about = {name: getattr(assessment, name) for name in (*_TEXTS, *_NOTES)} | {
        "paths": [str(path) for path in assessment.paths],
        "settings": assessment.settings.to_json(),
        "sequences": assessment.target.sequences,
        "entries": [_entry_json(entry) for entry in assessment.entries],
        "problems": [asdict(problem) for problem in assessment.problems],
        "columns": [asdict(column) for column in assessment.columns],
        "tracks": [asdict(track) for track in assessment.tracks],
        "values": list(assessment.values),
        "local": list(assessment.local),
        "measured": sorted(assessment.measured),
        "native": assessment.native is not None,
        "priors": context is not None,
        "trained_hmm": context is not None and context.trained_hmm is not None,
        "sampled": sampling.names if sampling else None,
    }
    folder.write_json("assessment", about)
    write_models(folder / "models", [entry.model for entry in assessment.entries], progress)
    extras = extras_to_arrays([entry.extras for entry in assessment.entries])
    folder.write_json("extras", list(extras))
    (folder / "extras").write_arrays(extras)
    for name, arrays in (("values", assessment.values), ("local", assessment.local)):
        # A user's column may be called anything, so members are named by their place in the list.
        for place, array in enumerate(arrays.values()):
            progress("Saving", place, len(arrays))
            (folder / name).write_arrays({str(place): array})
    if assessment.native is not None:
        write_models(folder / "native", [assessment.native], silent)
    if context is not None:
        write_priors(folder / "priors", context.priors, assessment.target)
        if context.trained_hmm is not None:
            (folder / "hmm").write_arrays(context.trained_hmm.arrays())
    if sampling is not None:
        (folder / "sampling").write_arrays({"z": sampling.z, "weights": sampling.weights})


def _read_assessment(folder: Folder, inputs: frozenset[str], progress: Progress) -> Assessment:
    about = folder.read_json("assessment")
    target = Target(tuple(about["sequences"]))
    models = read_models(folder / "models", target, progress)
    extras: list[Extras | None] = [None] * len(models)
    if folder.has("extras.json"):
        arrays = {name: (folder / "extras").read_array(name) for name in folder.read_json("extras")}
        extras = extras_from_arrays(arrays, models)
    context = sampling = None
    if about["priors"]:
        hmm = _read_hmm(folder / "hmm") if about["trained_hmm"] else None
        context = Context(target, read_priors(folder / "priors", target), hmm)
    if about["sampled"] is not None:
        z, weights = map((folder / "sampling").read_array, ("z", "weights"))
        sampling = Sampling(z.reshape(len(models), -1), weights, tuple(about["sampled"]))
    values = _read_arrays(folder / "values", about["values"], (len(models),))
    local = _read_arrays(folder / "local", about["local"], (len(models), len(target)))
    return Assessment(
        paths=tuple(map(Path, about["paths"])),
        settings=Settings.from_json(about["settings"]),
        target=target,
        entries=tuple(_entry(*parts) for parts in zip(about["entries"], models, extras, strict=True)),
        problems=tuple(from_json(Problem, {"code": ""} | row) for row in about["problems"]),
        label=about["label"],
        inputs=inputs,
        native=read_models(folder / "native", target, silent)[0] if about["native"] else None,
        context=context,
        columns=tuple(from_json(Column, row) for row in about["columns"] if row["name"] in values),
        values=values,
        tracks=tuple(from_json(Track, row) for row in about["tracks"] if row["name"] in local),
        local=local,
        measured=frozenset(about["measured"]),
        fingerprint=about["fingerprint"],
        scored=np.ones(len(models), bool),
        finished=True,
        ranked_by=about["ranked_by"],
        sampling=sampling,
        reading_notes=tuple(about["reading_notes"]),
        preparation_notes=tuple(about["preparation_notes"]),
    )


def from_json(kind: type[T], row: Mapping[str, Any]) -> T:
    """A dataclass from its fields. Those that this release does not have are passed over."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(
        **{name: tuple(value) if type(value) is list else value for name, value in row.items() if name in known}
    )


def _read_arrays(folder: Folder, names: list[str], shape: tuple[int, ...]) -> dict[str, Array]:
    arrays = {name: folder.read_array(str(place)) for place, name in enumerate(names)}
    if any(array.shape[: len(shape)] != shape for array in arrays.values()):
        raise ValueError("its scores do not fit its models")
    return arrays


def _read_hmm(folder: Folder) -> Hmm:
    return Hmm(**{field.name: folder.read_array(field.name) for field in fields(Hmm)})


def _entry_json(entry: Entry) -> dict[str, Any]:
    row = {field.name: getattr(entry, field.name) for field in fields(Entry) if field.name not in ("model", "extras")}
    return {name: asdict(value) if isinstance(value, Origin) else value for name, value in row.items() if value}


def _entry(row: dict[str, Any], model: Model, extras: Extras | None) -> Entry:
    origins = {name: from_json(Origin, row[name]) for name in ("origin", "pae_origin") if name in row}
    return from_json(Entry, row | origins | {"model": model, "extras": extras})
