"""A pool's output folder: its tables, the record of the run, and any exports that were asked for."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, astuple, fields
from functools import partial
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.export.cells import write_csv
from qa_gui.export.earlier_results import PROJECT_FILE, RECORD, earlier_results
from qa_gui.export.formats import FORMATS, export
from qa_gui.export.request import best_estimate
from qa_gui.export.selection import best_and_starred, is_input, models_beside, refuse_input, safe_name
from qa_gui.pipeline import (
    Assessment,
    GroupSummary,
    Settings,
    Written,
    digest_of,
    group_overview,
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
GROUP_HEADER = tuple(field.name for field in fields(GroupSummary))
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

    extras: among EXTRAS. top: how many of the best models the exports in 3D hold, besides the starred.
    """
    groups = project.groups
    writers: dict[Path, Callable[[Path], object]] = {}
    beside: list[Path] = []
    for number, group in enumerate(groups, 1):
        check_exports(extras, group.settings)
        place = Path() if number == 1 else Path("groups", str(number))
        chosen = best_and_starred(group, project.marks, top)
        for name in (name for name in FORMATS if name in (*_ALWAYS, *extras)):
            for path, models in _files(name, group, place, chosen):
                writers[path] = partial(export, name, group, models=models, marks=project.marks, progress=progress)
        for name in group.tables:
            writers[place / f"{name}.csv"] = partial(export, name, group)
        if "chimerax" in extras:
            beside += models_beside(place / _FILES["chimerax"], group, chosen)
        if number > 1:
            writers[place / RECORD] = partial(_write_json, content=run_record(group))
    if len(groups) > 1:
        rows = map(astuple, group_overview(groups))
        writers[Path("groups.csv")] = partial(write_csv, header=GROUP_HEADER, rows=rows)
    if "project" in extras:
        marks = _earlier_marks(folder) | dict(project.marks)
        writers[Path(PROJECT_FILE)] = partial(save_project, Project(groups, marks), progress=progress)
    names = [path.as_posix() for path in (*writers, *beside)]
    for name in (*names, RECORD):
        refuse_input(groups[0], folder / name)
    _refuse_mixing(groups[0], folder / "models", [folder / name for name in names])

    kept = {
        *earlier_results(folder, edited=True),
        *(n for n in earlier_results(folder) if is_input(groups[0], folder / n)),
    }
    taken_up = [_MARKS_FILE] * ("project" in extras)
    with replacing_files(folder, lambda: {*earlier_results(folder), *taken_up} - kept, RECORD) as draft:
        for path, write in writers.items():
            write(draft / path)
        sizes = {name: (draft / name).stat().st_size for name in names}
        _write_json(draft / RECORD, run_record(groups[0]) | {"files": sizes})
    return Written((*names, RECORD), tuple(sorted(kept.difference(names))))


def write_batch_results(groups: Sequence[Assessment], folder: Path, progress: Progress, **exports: Any) -> Written:
    """With no groups, as for a pool that failed, the earlier results go. Their stars and notes wait for the next."""
    if groups:
        return write_results(Project(tuple(groups)), folder, progress, **exports)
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
