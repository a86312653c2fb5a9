"""A pool's output folder: its tables, the record of the run, and any exports that were asked for."""

import json
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.export.earlier_results import PROJECT_FILE, RECORD, earlier_results
from qa_gui.export.formats import FORMATS, export
from qa_gui.export.request import best_estimate
from qa_gui.export.screen import SCREEN_TABLE, best_and_starred_jobs, export_screen, write_hits
from qa_gui.export.selection import best_and_starred, is_input, refuse_input, safe_name
from qa_gui.pipeline import (
    Assessment,
    Settings,
    Written,
    digest_of,
    planned_columns,
    version,
)
from qa_gui.progress import Progress, silent
from qa_gui.project import Mark, Project, save_project, saved_marks
from qa_gui.storage import clear_unfinished, replacing_files, write_text

_FILES = {
    "ranking": "ranking.csv",
    "residues": "residues.csv",
    "geometry": "geometry.csv",
    "casp": "casp_qa.txt",
    "casp3": "casp_qa3.txt",
    "pymol": "pymol.pml",
    "chimerax": "chimerax.cxc",
    "report": "report.html",
}
_ALWAYS = ("ranking", "residues")
EXTRAS = (*(name for name in FORMATS if name not in _ALWAYS), "project")
_MARKS_FILE = "stars_and_notes.json"


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any time is spent on scoring. Tidy up after a killed run."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        clear_unfinished(folder)
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Results cannot be written in {nearest} ({error.strerror}).") from error


def check_exports(extras: Sequence[str], settings: Settings) -> None:
    """Refuse any of EXTRAS that the chosen scores cannot serve."""
    for name in extras:
        if name in FORMATS and FORMATS[name].needs_estimate:
            best_estimate(planned_columns(settings), f"The export {name}")


def write_results(
    project: Project, folder: Path, progress: Progress = silent, extras: Sequence[str] = (), top: int | None = None
) -> Written:
    """Replace an earlier run's results as a whole. The largest group goes in the folder, others in `groups/NUMBER`.

    extras: among EXTRAS, and `hits`. top: how many of the best models the exports in 3D hold, besides the starred, and
    how many of the best jobs are hits.
    """
    groups, marks, first = project.groups, project.marks, project.groups[0]
    kept = {*earlier_results(folder, edited=True), *(n for n in earlier_results(folder) if is_input(first, folder / n))}
    taken_up = [_MARKS_FILE] * ("project" in extras)
    check_exports(extras, first.settings)
    with replacing_files(folder, lambda: {*earlier_results(folder), *taken_up} - kept, RECORD) as draft:
        for number, group in enumerate(groups, 1):
            if len(groups) > 1:
                progress("Writing the results", number - 1, len(groups))
            place = draft if number == 1 else draft / "groups" / str(number)
            _write_group(group, place, marks, progress if len(groups) == 1 else silent, extras, top)
            if number > 1:
                _write_json(place / RECORD, run_record(group))
        if len(groups) > 1:
            export_screen(groups, draft / SCREEN_TABLE, marks)
        if "hits" in extras:
            write_hits(groups, draft, best_and_starred_jobs(groups, marks, top), marks, progress)
        if "project" in extras:
            save_project(Project(groups, _earlier_marks(folder) | dict(marks)), draft / PROJECT_FILE, progress)
        files = sorted(filter(Path.is_file, draft.rglob("*")))
        sizes = {path.relative_to(draft).as_posix(): path.stat().st_size for path in files}
        for name in (*sizes, RECORD):
            refuse_input(first, folder / name)
        _refuse_mixing(first, folder / "models", [folder / name for name in sizes])
        _write_json(draft / RECORD, run_record(first) | {"files": sizes})
    return Written((*sizes, RECORD), tuple(sorted(kept.difference(sizes))))


def _write_group(
    group: Assessment,
    folder: Path,
    marks: Mapping[str, Mark],
    progress: Progress,
    extras: Sequence[str],
    top: int | None,
) -> None:
    chosen = best_and_starred(group, marks, top)
    for name in (name for name in FORMATS if name in (*_ALWAYS, *extras)):
        for path, models in _files(name, group, folder, chosen):
            export(name, group, path, models, marks, progress)
    for name in group.tables:
        export(name, group, folder / f"{name}.csv")


def write_batch_results(groups: Sequence[Assessment], folder: Path, progress: Progress, **exports: Any) -> Written:
    """With no groups, as for a pool that failed, the earlier results go. Their stars and notes wait for the next."""
    if groups:
        return write_results(Project(groups), folder, progress, **exports)
    if folder.is_dir():
        with replacing_files(folder, lambda: [*earlier_results(folder), PROJECT_FILE], RECORD) as draft:
            if marks := _earlier_marks(folder):
                _write_json(draft / _MARKS_FILE, {name: asdict(mark) for name, mark in marks.items()})
    return Written((), ())


def _earlier_marks(folder: Path) -> dict[str, Mark]:
    """The stars and notes that the user has added to the project of an earlier run."""
    waiting = json.loads((folder / _MARKS_FILE).read_bytes()) if (folder / _MARKS_FILE).is_file() else {}
    return {name: Mark(**row) for name, row in waiting.items()} | saved_marks(folder / PROJECT_FILE)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def run_record(assessment: Assessment) -> dict[str, Any]:
    """What run.json holds."""
    priors = assessment.priors
    return {
        "version": version(),
        "fingerprint": digest_of(sorted(result.edition for result in assessment.results.values())),
        "paths": [str(path) for path in assessment.pool.paths],
        "settings": assessment.settings.to_json(),
        "target": dict(zip(assessment.numbering.chain_names, assessment.target.sequences, strict=True)),
        "models": len(assessment),
        "priors": priors.predictor if priors else None,
        "priors_overrides": dict(priors.overrides) if priors else {},
        "b_column": Counter(entry.b_kind for entry in assessment.entries),
        "ranked_by": assessment.ranked_by,
        "best": assessment.entries[assessment.order[0]].name,
        "notes": assessment.notes,
        "problems": [asdict(problem) for problem in assessment.problems],
    }


def _refuse_mixing(assessment: Assessment, folder: Path, paths: Collection[Path]) -> None:
    """Exports in the pool's own folder would be ranked with it next time, with our estimates as their pLDDT."""
    if any(path.parent == folder for path in paths) and folder.resolve() in map(Path.resolve, assessment.pool.paths):
        raise InputError(f"The exported models would go among the pool's own, in {folder}. Choose another --out.")


def _files(name: str, group: Assessment, folder: Path, chosen: list[int]) -> list[tuple[Path, list[int] | None]]:
    kind = FORMATS[name]
    if kind.one_model:
        return [(folder / "models" / f"{safe_name(group, index)}{kind.suffix}", [index]) for index in chosen]
    return [(folder / _FILES[name], chosen if kind.in_3d else None)]
