"""DecoyLens from Python. docs/python-api.md has examples."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from qa_gui.arrays import Array
from qa_gui.errors import Cancelled, InputError
from qa_gui.export import export as write_export
from qa_gui.pipeline import Assessment, Settings, assess, revised_groups
from qa_gui.progress import Progress, silent
from qa_gui.project import Mark, Project, open_paths, save_project
from qa_gui.refine import Advice
from qa_gui.scores.agreement import PoolMap, map_pool
from qa_gui.structure import GeometryProblem, check_geometry

__all__ = [
    "Assessment", "Cancelled", "InputError", "Mark", "Project", "Settings",
    "advise", "clusters", "export", "geometry", "graft", "load", "rank", "revise", "save", "table",
]  # fmt: skip

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def rank(*pool: Paths, progress: Progress = silent, **settings: Any) -> Assessment:
    """Score the models of one target in these files, folders and archives. Keywords are the fields of `Settings`."""
    return assess(_paths(pool), Settings(**settings), progress)


def load(*paths: Paths, progress: Progress = silent, **settings: Any) -> Project:
    """Open a project as it was saved, or score models in one group for each different sequence."""
    return open_paths(_paths(paths), settings, progress)


def revise(assessment: Assessment, *more: Paths, progress: Progress = silent, **settings: Any) -> Assessment:
    """A new assessment with other settings or more models. Only what the change touches is computed again."""
    return revised_groups([assessment], settings, _paths(more) if more else None, progress)[0]


def table(assessment: Assessment) -> dict[str, Array]:
    """The columns, best model first: what `pandas.DataFrame` takes."""
    return {column.name: assessment.values[column.name][assessment.order] for column in assessment.columns}


def clusters(assessment: Assessment, progress: Progress = silent) -> PoolMap:
    """The window's pool map."""
    return map_pool(assessment.target, [entry.model for entry in assessment.entries], progress)


def geometry(assessment: Assessment, model: str | None = None) -> list[GeometryProblem]:
    """The faults in the geometry of the model with this name, or of the best one."""
    return check_geometry(assessment.entries[_index(assessment, model)].model)


def advise(assessment: Assessment, model: str | None = None, progress: Progress = silent) -> Advice:
    """The weak segments of the model with this name, or of the best one."""
    from qa_gui.refine import advise  # it brings much of scipy

    return advise(assessment, _index(assessment, model), progress)


def graft(assessment: Assessment, advice: Advice, progress: Progress = silent) -> Assessment:
    """A new assessment whose last model has every graft of this advice."""
    from qa_gui.refine import with_hybrid

    return with_hybrid(assessment, advice, None, progress)


def export(
    assessment: Assessment,
    kind: str,
    path: AnyPath,
    models: Iterable[str] | None = None,
    marks: Mapping[str, Mark] | None = None,
) -> None:
    """kind: ranking, residues, pdb, modelcif, casp, pymol, chimerax or report. models: by name."""
    names = [models] if isinstance(models, str) else () if models is None else models
    write_export(kind, assessment, Path(path).expanduser(), list(map(assessment.index, names)), marks)


def save(work: Assessment | Project, path: AnyPath) -> Path:
    """Write a project file, and return its path."""
    return save_project(work if isinstance(work, Project) else Project((work,)), Path(path).expanduser())


def _index(assessment: Assessment, model: str | None) -> int:
    return int(assessment.order[0]) if model is None else assessment.index(model)


def _paths(arguments: Sequence[Paths]) -> list[Path]:
    lists = ([paths] if isinstance(paths, str | PathLike) else paths for paths in arguments)
    return [Path(path).expanduser() for paths in lists for path in paths]
