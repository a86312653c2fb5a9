"""Opening projects of earlier formats. Nothing else knows that they exist.

Format 1 has one table of results with no record of the steps that made them, and a copy of each model's file in
place of its extra atoms. Its scores are shown as they were saved, and count as another release's.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.io import Entry, with_file_atoms
from qa_gui.matching import Pool
from qa_gui.pipeline import (
    Assessment,
    Folder,
    Result,
    Settings,
    check_shapes,
    declarations,
    entry_from_json,
    read_models,
)
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.scores import MODEL, NATIVE, USER, Output, known_columns, known_tracks, priors_from_arrays
from qa_gui.scores.papers import Sampling
from qa_gui.scores.papers.hmm import Hmm
from qa_gui.sequence import DISTANCE_BINS, EMBEDDING_WIDTH, PairPriors
from qa_gui.structure import Target

_CODES = {
    "it is the native": "is_native",
    "it was left out as an earlier native": "was_native",
    "it has the same coordinates as the native": "same_as_native",
    "DecoyLens wrote it in an earlier run": "own_output",
    "the region that you gave": "unused_region",
    "the profile that you gave": "unused_profile",
    "the secondary structure that you gave": "unused_secondary",
    "the accessibility that you gave": "unused_accessibility",
}
"""By how the cause starts, for the problems that logic looks for."""
_OF_FILES = ("plddt", "source", "ptm", "iptm")
_LISTED_EARLIER = {"rbf1": 45, "rbf2": 44, "interface": 5}
"""The priorities that keep the columns in the order that they were saved in."""
_TRUE_TRACKS = ("lddt_ca", "error")


class _Format1Folder(Folder):
    def read_array(self, name: str) -> Array:
        """Models do not record their residues' order in the file, which `with_file_atoms` finds where it matters."""
        return super().read_array("position" if name == "file_index" else name)


def read_format_1(folder: Folder, progress: Progress) -> list[Assessment]:
    folder = _Format1Folder(folder.archive)
    about = folder.read_json("groups")
    numbers = range(1, max(about["count"], 1) + 1)
    return [_read_group(folder / number, frozenset(about["inputs"]), progress) for number in numbers]


def _read_group(folder: Folder, inputs: frozenset[str], progress: Progress) -> Assessment:
    about = folder.read_json("assessment")
    target, settings = Target(tuple(about["sequences"])), Settings.from_json(about["settings"])
    models = read_models(folder / "models", target, progress)
    entries = [entry_from_json(row, model, None) for row, model in zip(about["entries"], models, strict=True)]
    table = settings.columns.name if settings.columns else None
    if table:  # This format does not say which of the user's scores came with the models.
        entries = [replace(entry, from_tables=tuple(entry.columns)) for entry in entries]
    of_table = tuple(note for note in about["reading_notes"] if note.startswith(f"{table}: "))
    pool = Pool(
        target,
        entries=_with_atoms(entries, folder),
        problems=tuple(map(_problem, about["problems"])),
        native=read_models(folder / "native", target, silent)[0] if about["native"] else None,
        notes=tuple(note for note in about["reading_notes"] if note not in of_table and not _is_on_scores(note)),
        table_notes={table: of_table} if table else {},
        label=about["label"],
        paths=tuple(map(Path, about["paths"])),
        inputs=inputs,
    )
    results = _target_results(folder, about, target) | _pool_results(folder, about, pool)
    assessment = Assessment.unscored(pool, settings).with_results(results)
    return replace(assessment, ranked_by=about["ranked_by"], stage="finished", waiting=None)


def _all_arrays(folder: Folder) -> dict[str, Array]:
    members = [name.removeprefix(folder.prefix) for name in folder.archive.namelist() if name.startswith(folder.prefix)]
    return {name[:-4]: folder.read_array(name[:-4]) for name in members if name.endswith(".npy")}


def _with_atoms(entries: list[Entry], folder: Folder) -> tuple[Entry, ...]:
    copied: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.origin and entry.origin.member:
            copied.setdefault(entry.origin.member, []).append(entry)
    whole = {e.name: e for member, own in copied.items() for e in with_file_atoms(own, folder.archive.read(member))}
    return tuple(replace(whole.get(entry.name, entry), origin=None) for entry in entries)


def _problem(row: Mapping[str, Any]) -> Problem:
    code = next((code for start, code in _CODES.items() if row["cause"].startswith(start)), "other")
    return Problem(code, row["name"], row["cause"], row["ranked"])


def _is_on_scores(note: str) -> bool:
    return note.startswith("Quality was fitted and tested on single chains")


def _target_results(folder: Folder, about: Mapping[str, Any], target: Target) -> dict[str, Result]:
    if not about["priors"]:
        return {}
    stored = folder / "priors"
    words = stored.read_json("about")
    arrays = _all_arrays(stored) | {name: np.array(words[name]) for name in ("profile_kind", "predictor")}
    arrays["embedding"] = np.zeros((len(target), EMBEDDING_WIDTH), np.float32)
    for chain in map(target.sequences.index, set(target.sequences)):
        length = len(target.sequences[chain])
        distances, pairing = arrays[f"{chain}/distances"].reshape(-1, DISTANCE_BINS), arrays[f"{chain}/pairing"].ravel()
        pairs = PairPriors.from_maps(_symmetric(distances, length), _symmetric(pairing, length))
        arrays |= {f"{chain}/partners": pairs.partners, f"{chain}/levels": pairs.levels}
    priors = priors_from_arrays(arrays | {"overrides": np.array(list(words["overrides"].items()), str)}, target)
    results = {"priors": Result(Output(shared={"priors": priors}, notes=tuple(about["preparation_notes"])), "target")}
    if about["settings"]["templates"]:
        hmm = Hmm(**_all_arrays(folder / "hmm")) if about["trained_hmm"] else None
        results["hmm"] = Result(Output(shared={"hmm": hmm}), "target")
    return results


def _symmetric(upper: Floats, length: int) -> Floats:
    """Predictions for every pair of a chain, from their upper triangle."""
    rows, columns = np.triu_indices(length)
    square = np.empty((length, length, *upper.shape[1:]), np.float32)
    square[rows, columns] = square[columns, rows] = upper
    return square


def _pool_results(folder: Folder, about: Mapping[str, Any], pool: Pool) -> dict[str, Result]:
    """What the files say and what the native says are set apart, since either can change without the scores."""
    values, local = ((folder / kind).read_arrays(about[kind]) for kind in ("values", "local"))
    check_shapes(values, local, pool)
    groups = {column["name"]: column["group"] for column in about["columns"]}

    def step_of(name: str) -> str:
        if name == "rank":
            return "rank"
        if name in _OF_FILES or groups.get(name) in (MODEL, USER):
            return "files"
        return "truth" if name in _TRUE_TRACKS or groups.get(name) == NATIVE else "format_1"

    # The priorities, which only order and rank, are today's.
    for kind, known in (("columns", known_columns()), ("tracks", known_tracks())):
        for row in (row for row in about[kind] if row["name"] in known):
            today = vars(known[row["name"]])
            row.update({name: today[name] for name in ("priority", "part_of", "exported") if name in today})
            row["priority"] = _LISTED_EARLIER.get(row["name"], row["priority"])
    if "_pair_scores" in values:
        values["interface_*"] = values["_pair_scores"]

    results = {}
    for step in ("files", "format_1", "truth", "rank"):
        own_values, own_local = (
            {name: array for name, array in arrays.items() if step_of(name) == step and not name.startswith("_")}
            for arrays in (values, local)
        )
        notes = tuple(filter(_is_on_scores, about["reading_notes"])) if step == "format_1" else ()
        output = Output(own_values, own_local, declared=declarations(about, own_values, own_local), notes=notes)
        results[step] = Result(output, models=len(pool))
    if about["sampled"] is not None:
        z, weights = map((folder / "sampling").read_array, ("z", "weights"))
        sampling = Sampling(z.reshape(len(pool), -1), weights, tuple(about["sampled"]))
        results["sampling"] = Result(Output(shared={"sampling": sampling}), models=len(pool))
    return results
