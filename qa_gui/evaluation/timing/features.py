"""Every other feature, on a small pool, a large pool and a large complex."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from qa_gui.assessment.explaining import explain_model
from qa_gui.assessment.listing import listed
from qa_gui.assessment.project import Project, open_project, save_project
from qa_gui.assessment.result import Assessment
from qa_gui.assessment.revise import with_models, with_settings
from qa_gui.assessment.run import assess
from qa_gui.assessment.settings import Settings
from qa_gui.evaluation.timing.rows import Row
from qa_gui.evaluation.timing.workload import RESIDUES, Workload
from qa_gui.export.formats import FORMATS, export
from qa_gui.guidance.advise import advise
from qa_gui.ranking.clusters import map_pool
from qa_gui.scores.hmm.templates import train_for_target
from qa_gui.structure.checks import check_geometry

_SETTINGS = Settings(priors="builtin", cache=False)
_SMALL, _LARGE, _SCORED = 5, 10_000, 200
_CHAINS = 4
_COMPLEX_RESIDUES = 2000


def feature_rows(workload: Workload) -> Iterator[Row]:
    """Wall time on all processors, once the kernels are loaded."""
    small, large = workload.pool(_SMALL), workload.scaled(_LARGE)
    list(_scored_and_used(workload, small, "to load the kernels"))
    yield from _scored_and_used(workload, small, f"{_SMALL} models")
    scored = assess([workload.pool(workload.scaled(_SCORED))], _SETTINGS)
    yield from _used(workload, repeated(scored, large), f"{large:,} models")
    length = max(workload.scaled(_COMPLEX_RESIDUES) // _CHAINS, RESIDUES // 2)
    complexes = workload.pool(_SMALL, length, _CHAINS)
    yield from _scored_and_used(workload, complexes, f"{_SMALL} complexes of {_CHAINS * length:,} residues")


def repeated(pool: Assessment, count: int) -> Assessment:
    """A scored pool's models, over and over under new names: a large pool that need not be scored."""
    rows = np.arange(count) % len(pool)
    entries = tuple(replace(pool.entries[row], name=f"model_{index + 1}.pdb") for index, row in enumerate(rows))
    values = {name: array[rows] for name, array in pool.values.items()} | {"model": np.array([e.name for e in entries])}
    local = {name: array[rows] for name, array in pool.local.items()}
    sampling = pool.sampling and replace(pool.sampling, z=pool.sampling.z[rows])
    return listed(
        replace(pool, entries=entries, values=values, local=local, scored=pool.scored[rows], sampling=sampling)
    )


def _scored_and_used(workload: Workload, folder: Path, size: str) -> Iterator[Row]:
    start = time.perf_counter()
    pool = assess([folder], _SETTINGS)
    yield Row(f"Scoring, {size}", time.perf_counter() - start, "s")
    yield from _used(workload, pool, size)


def _used(workload: Workload, pool: Assessment, size: str) -> Iterator[Row]:
    for title, work in _steps(pool, workload.folder / "features", workload.pool(_SMALL)).items():
        start = time.perf_counter()
        work()
        yield Row(f"{title}, {size}", time.perf_counter() - start, "s")


def _steps(pool: Assessment, folder: Path, templates: Path) -> dict[str, Callable[[], object]]:
    assert pool.priors is not None
    folder.mkdir(exist_ok=True)
    index, saved = int(pool.order[len(pool) // 2]), folder / "pool.decoylens"
    model = pool.entries[index].model
    return {
        "Clusters": partial(map_pool, pool.target, [entry.model for entry in pool.entries]),
        "Geometry": partial(check_geometry, replace(model)),
        "Why this score": partial(explain_model, pool, index),
        "Guidance with grafts": partial(advise, pool, index),
        "Ranking by a region": partial(with_settings, pool, replace(pool.settings, region="A:10-60")),
        "Ranking by another region": partial(with_settings, pool, replace(pool.settings, region="A:20-70")),
        "Adding a graft": partial(with_models, pool, {"graft": model}),
        **{kind.title: partial(export, name, pool, folder / f"{name}{kind.suffix}") for name, kind in FORMATS.items()},
        "Saving the project": partial(save_project, Project((pool,)), saved),
        "Opening the project": partial(open_project, saved),
        "Training the HMM": partial(train_for_target, pool.target, pool.priors, templates),
    }
