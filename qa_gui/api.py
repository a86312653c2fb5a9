"""DecoyLens from Python. docs/api.md has examples."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from qa_gui.arrays import Array, Floats
from qa_gui.errors import Cancelled, InputError
from qa_gui.export import best_and_starred_jobs
from qa_gui.export import export as write_export
from qa_gui.export import export_hits as write_hits
from qa_gui.io import pdb_text
from qa_gui.io import read_model as read_model_file
from qa_gui.pipeline import Assessment, Settings, assess, is_outdated, of_models, revised_groups, updated
from qa_gui.pipeline import pair_errors as estimate_pair_errors
from qa_gui.progress import Progress, silent
from qa_gui.project import Mark, Project, open_paths, save_project
from qa_gui.refine import Advice, Segment
from qa_gui.scores import Column, Option, Output, Shared, Step, Table, Track, register, unregister
from qa_gui.scores.agreement import PoolMap, map_pool
from qa_gui.sequence import ProfileKind
from qa_gui.storage import write_text
from qa_gui.structure import GeometryProblem, Model, check_geometry

if TYPE_CHECKING:
    import py3Dmol

    from qa_gui.refine import Refinement
    from qa_gui.scores.papers.hmm import State
    from qa_gui.structure import Difference

__all__ = [
    "Assessment", "Cancelled", "Column", "InputError", "Mark", "Option", "Output", "Project", "Settings", "Shared",
    "Step", "Table", "Track",
    "advice_accuracy", "advise", "bound_residues", "clusters", "compare", "decoys", "export", "export_hits", "follow",
    "geometry", "graft", "hmm_states", "load", "pair_errors", "rank", "read_model", "refine", "register", "revise",
    "save", "table", "unregister", "view", "write_pdb", "write_refinement",
]  # fmt: skip

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def rank(*pool: Paths, progress: Progress = silent, **settings: Any) -> Assessment:
    """Score the models of one target in these files, folders and archives. Keywords are the options."""
    return assess(_paths(pool), Settings(**settings), progress)


def load(*paths: Paths, progress: Progress = silent, **settings: Any) -> Project:
    """Open a project as it was saved, or score models in one group for each different sequence."""
    return open_paths(_paths(paths), settings, progress)


def revise(assessment: Assessment, *more: Paths, progress: Progress = silent, **settings: Any) -> Assessment:
    """A new assessment with other settings or more models. Only what the change touches is computed again."""
    return revised_groups([assessment], settings, _paths(more) if more else None, progress)[0]


def table(assessment: Assessment | Project, name: str = "ranking") -> dict[str, Array]:
    """The columns, best first: what `pandas.DataFrame` takes.

    For an assessment, name is `ranking` or one of its `tables`. A project has one table, with a row for each job.
    """
    if isinstance(assessment, Project):
        jobs = assessment.groups.table
        return {column.name: jobs.values[column.name][jobs.order] for column in jobs.columns}
    if name == "ranking":
        return {column.name: assessment.values[column.name][assessment.order] for column in assessment.columns}
    if name not in assessment.tables:
        raise InputError(f"This pool has no table named {name!r}.")
    rows = of_models(assessment.tables[name], assessment.order)
    models = assessment.values["model"][assessment.order][rows["model"]]
    return {"model": models} | {column.name: rows[column.name] for column in assessment.table_columns(name)}


def view(assessment: Assessment, model: str | None = None, *, width: int = 640, height: int = 480) -> "py3Dmol.view":
    """The model with this name, or the best one, coloured by local quality. A notebook draws it."""
    from qa_gui.export import notebook_view

    return notebook_view(assessment, _index(assessment, model), width, height)


def clusters(assessment: Assessment, progress: Progress = silent) -> PoolMap:
    """The window's pool map."""
    return map_pool(assessment.target, [entry.model for entry in assessment.entries], progress)


def compare(assessment: Assessment, model: str, reference: str | None = None, fit: str = "") -> "Difference":
    """How a model differs from another, by default the best. fit: a region, in place of their common core."""
    from qa_gui.matching import region_positions
    from qa_gui.pipeline import compare_models

    other, own = (assessment.entries[_index(assessment, name)].model for name in (reference, model))
    positions = region_positions(fit, assessment.numbering).tolist() if fit else []
    return compare_models(assessment.target, other, [own], positions)[0]


def geometry(assessment: Assessment, model: str | None = None) -> list[GeometryProblem]:
    """The faults in the geometry of the model with this name, or of the best one."""
    return check_geometry(assessment.entries[_index(assessment, model)].model)


def pair_errors(assessment: Assessment, model: str | None = None) -> Floats:
    """(L, L), Å, like a predictor's PAE, for the model with this name or the best one. NaN between chains."""
    return estimate_pair_errors(_up_to_date(assessment, silent), _index(assessment, model))


def advise(assessment: Assessment, model: str | None = None, progress: Progress = silent) -> Advice:
    """The weak segments of the model with this name, or of the best one."""
    from qa_gui.refine import advise  # it brings much of scipy

    return advise(_up_to_date(assessment, progress), _index(assessment, model), progress)


def refine(
    assessment: Assessment,
    model: str | None = None,
    bounds: Iterable[tuple[int, int, float]] = (),
    progress: Progress = silent,
) -> "Refinement":
    """Refine the model with this name, or the best one. The result's `assessment` has the new model as its last.

    bounds: each is two positions in the target, from 0, and the greatest distance between their CA atoms in Å.
    """
    from qa_gui.refine import DistanceBound, refine

    limits = [DistanceBound(*bound) for bound in bounds]
    return refine(_up_to_date(assessment, progress), _index(assessment, model), limits, progress)


def follow(assessment: Assessment, advice: Advice, segment: Segment, progress: Progress = silent) -> "Refinement":
    """Carry out the action of one of the advice's segments. The result is as that of `refine`."""
    from qa_gui.refine import follow_advice

    return follow_advice(_up_to_date(assessment, progress), advice, segment, progress)


def write_refinement(refinement: "Refinement", folder: AnyPath) -> Path:
    """Write the files of `decoylens refine`, and return the path of the model's."""
    from qa_gui.export import export_refinement

    return export_refinement(refinement, Path(folder).expanduser())[0]


def graft(assessment: Assessment, advice: Advice, progress: Progress = silent) -> Assessment:
    """A new assessment whose last model has every graft of this advice."""
    from qa_gui.refine import follow_advice

    return follow_advice(_up_to_date(assessment, progress), advice, None, progress).assessment


def advice_accuracy(assessments: Iterable[Assessment]) -> dict[str, dict[str, float]]:
    """How well the advice finds and mends real errors, as means over pools that have a native.

    The figures under "top" are for each pool's best-ranked model, and those under "median" for its middle one.
    """
    from qa_gui.evaluation import measure_advice

    return measure_advice(assessments)


def export(
    assessment: Assessment,
    kind: str,
    path: AnyPath,
    models: Iterable[str] | None = None,
    marks: Mapping[str, Mark] | None = None,
) -> None:
    """kind: ranking, residues, one of `assessment.tables`, or a name that `--export` takes. models: by name."""
    names = [models] if isinstance(models, str) else () if models is None else models
    write_export(kind, assessment, Path(path).expanduser(), list(map(assessment.index, names)), marks)


def bound_residues(screen: Project, jobs: Iterable[str] | None = None) -> dict[str, Array]:
    """For each sequence of a shared target: the share of the named jobs, or of all, that bind each of its residues."""
    return screen.groups.bound_shares(None if jobs is None else _jobs(screen, jobs))


def export_hits(screen: Project, folder: AnyPath, jobs: Iterable[str] | None = None, top: int | None = None) -> None:
    """Write the named jobs, or else the `top` 20 and the starred, as a table, as FASTA and as superposed structures."""
    chosen = best_and_starred_jobs(screen.groups, screen.marks, top) if jobs is None else _jobs(screen, jobs)
    write_hits(screen.groups, Path(folder).expanduser(), chosen, screen.marks)


def save(work: Assessment | Project, path: AnyPath) -> Path:
    """Write a project file, and return its path."""
    return save_project(work if isinstance(work, Project) else Project((work,)), Path(path).expanduser())


def read_model(path: AnyPath) -> Model:
    """The protein chains of the first model in a PDB or mmCIF file, as arrays."""
    return read_model_file(Path(path).expanduser())


def write_pdb(model: Model, path: AnyPath) -> None:
    """Write a model, such as a decoy, with its own numbering and B column."""
    write_text(Path(path).expanduser(), pdb_text(model))


def decoys(
    native: Model | AnyPath,
    templates: Iterable[Model | AnyPath],
    count: int = 1,
    *,
    kind: str = "mixed",
    damage: float | None = None,
    relative: Model | AnyPath | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Model]:
    """Wrong models of a single chain. The same seed and templates, in the same order, give the same decoys.

    templates: other structures, which supply loops and wrong folds, so leave out the native's relatives.
    kind: damaged, homology (threaded on `relative`), wrong_fold, or mixed, which is any of them at random.
    damage: for damaged and homology, from 0 (a near-copy) to 1. By default each decoy's is random.
    """
    from qa_gui.modelling import make_decoys

    known = [_model(each) for each in ([templates] if isinstance(templates, Model | str | PathLike) else templates)]
    relative = None if relative is None else _model(relative)
    return make_decoys(
        _model(native), known, count, kind=kind, damage=damage, relative=relative, seed=seed, progress=progress
    )


def hmm_states(profile: ProfileKind = "esm") -> "tuple[State, ...]":
    """The 17 states of the HMM that is shipped for this kind of profile: esm, alignment or sequence."""
    from qa_gui.scores.papers.hmm import describe_states, shipped_hmm

    if profile not in get_args(ProfileKind):
        raise InputError(f"profile must be one of {', '.join(get_args(ProfileKind))}, not {profile!r}.")
    return describe_states(shipped_hmm(profile))


def _up_to_date(assessment: Assessment, progress: Progress) -> Assessment:
    return updated(assessment, progress) if is_outdated(assessment) else assessment


def _model(structure: Model | AnyPath) -> Model:
    return structure if isinstance(structure, Model) else read_model(structure)


def _index(assessment: Assessment, model: str | None) -> int:
    return int(assessment.order[0]) if model is None else assessment.index(model)


def _jobs(screen: Project, names: Iterable[str]) -> list[int]:
    return list(map(screen.groups.index_of, [names] if isinstance(names, str) else map(str, names)))


def _paths(arguments: Sequence[Paths]) -> list[Path]:
    lists = ([paths] if isinstance(paths, str | PathLike) else paths for paths in arguments)
    return [Path(path).expanduser() for paths in lists for path in paths]
