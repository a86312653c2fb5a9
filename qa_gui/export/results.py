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
from qa_gui.export.formats import FORMATS, export
from qa_gui.export.request import best_estimate
from qa_gui.export.selection import best_and_starred, models_beside, refuse_input, safe_name
from qa_gui.pipeline import Assessment, GroupSummary, Settings, digest_of, group_overview, planned_columns, version
from qa_gui.progress import Progress, silent
from qa_gui.project import SUFFIX, Project, save_project, saved_marks
from qa_gui.storage import write_text

_FILES = {
    "ranking": "ranking.csv",
    "residues": "residues.csv",
    "casp": "casp_qa.txt",
    "pymol": "pymol.pml",
    "chimerax": "chimerax.cxc",
    "report": "report.html",
}
_ALWAYS = ("ranking", "residues")
EXTRAS = (*(name for name in FORMATS if name not in _ALWAYS), "project")
GROUP_HEADER = tuple(field.name for field in fields(GroupSummary))
PROJECT_FILE = f"project{SUFFIX}"


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any time is spent on scoring. Nothing is created."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Results cannot be written in {nearest} ({error.strerror}).") from error


def check_exports(extras: Sequence[str], settings: Settings) -> None:
    """Refuse any of EXTRAS that the chosen scores cannot serve."""
    for name in extras:
        if name != "project":
            best_estimate(planned_columns(settings), f"The export {name}")


def write_results(
    project: Project, folder: Path, progress: Progress = silent, extras: Sequence[str] = (), top: int | None = None
) -> list[Path]:
    """The largest group goes in the folder itself, and any other in `groups/NUMBER`. Returns the files.

    extras: among EXTRAS. top: how many of the best models the exports in 3D hold, besides the starred.
    """
    groups = project.groups
    writers: dict[Path, Callable[[Path], object]] = {}
    beside: list[Path] = []
    for number, group in enumerate(groups, 1):
        check_exports(extras, group.settings)
        place = folder if number == 1 else folder / "groups" / str(number)
        chosen = best_and_starred(group, project.marks, top)
        for name in (name for name in FORMATS if name in (*_ALWAYS, *extras)):
            for path, models in _files(name, group, place, chosen):
                writers[path] = partial(export, name, group, models=models, marks=project.marks, progress=progress)
        for name in group.tables:
            writers[place / f"{name}.csv"] = partial(export, name, group)
        if "chimerax" in extras:
            beside += models_beside(place / _FILES["chimerax"], group, chosen)
        writers[place / "run.json"] = partial(write_text, text=json.dumps(run_record(group), indent=1) + "\n")
    if len(groups) > 1:
        rows = map(astuple, group_overview(groups))
        writers[folder / "groups.csv"] = partial(write_csv, header=GROUP_HEADER, rows=rows)
    if "project" in extras:
        # The user may have added stars and notes to the project of an earlier run.
        marks = saved_marks(folder / PROJECT_FILE) | dict(project.marks)
        writers[folder / PROJECT_FILE] = partial(save_project, Project(groups, marks), progress=progress)
    files = [*writers, *beside]
    for path in files:
        refuse_input(groups[0], path)
    _refuse_mixing(groups[0], folder / "models", writers)
    for path, write in writers.items():
        write(path)
    return files


def write_batch_results(groups: Sequence[Assessment], folder: Path, progress: Progress, **exports: Any) -> list[Path]:
    return write_results(Project(tuple(groups)), folder, progress, **exports)


def left_from_earlier_runs(folder: Path, written: Collection[Path]) -> list[str]:
    """The names of results in a folder that this run did not replace, and so may be about other models."""
    patterns = (*_FILES.values(), "groups.csv", "groups/*/ranking.csv", "*models/rank[0-9]*_*")
    found = {path for pattern in patterns for path in folder.glob(pattern)}
    return sorted(path.relative_to(folder).as_posix() for path in found.difference(written))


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
