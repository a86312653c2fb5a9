"""Every other feature through the API and the command, on a small pool, a large pool and a large complex."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from qa_gui import api
from qa_gui.dev.bench.workload import DECOYLENS, MODELS, RESIDUES, Workload
from qa_gui.export import EXTRAS, FORMATS

T = TypeVar("T")

REGION = "A:10-60"
_SMALL = 5
_CHAINS = 4
_COMPLEX_RESIDUES = 2000


@dataclass(frozen=True)
class Trial:
    """A scored pool, saved as a project."""

    size: str
    project: Path
    model: str
    """The one of middle rank, which has weak segments and donors for them."""
    templates: Path
    scoring: float
    """Seconds through the API."""


def trials(workload: Workload) -> Iterator[Trial]:
    large, length = workload.scaled(10 * MODELS), max(workload.scaled(_COMPLEX_RESIDUES) // _CHAINS, RESIDUES // 2)
    api_seconds(_trial(workload, "", workload.pool(_SMALL)))  # loads the kernels
    yield _trial(workload, f"{_SMALL} models", workload.pool(_SMALL))
    yield _trial(workload, f"{large:,} models", workload.pool(large))
    yield _trial(workload, f"{_SMALL} complexes of {_CHAINS * length:,}", workload.pool(_SMALL, length, _CHAINS))


def api_seconds(trial: Trial) -> dict[str, float]:
    """Wall time on all processors, by feature."""
    seconds = {"Scoring": trial.scoring}

    def timed(feature: str, work: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = work()
        seconds[feature] = time.perf_counter() - start
        return result

    pool = timed("Opening the project", partial(api.load, trial.project)).groups[0]
    timed("Clusters", partial(api.clusters, pool))
    timed("Geometry", partial(api.geometry, pool, trial.model))
    if (advice := timed("Guidance", partial(api.advise, pool, trial.model))).grafts:
        timed("Graft", partial(api.graft, pool, advice))
    for name, kind in FORMATS.items():
        timed(kind.title, partial(api.export, pool, name, trial.project.with_name(name + kind.suffix)))
    timed("Saving the project", partial(api.save, pool, trial.project.with_name("saved")))
    timed("Ranking by a region", partial(api.revise, pool, region=REGION))
    timed("Training the HMM", partial(api.revise, pool, templates=trial.templates))
    return seconds


def command_seconds(workload: Workload, trial: Trial) -> dict[str, float]:
    """From start to exit. Each command also opens the project, and `rank` always writes the two tables."""
    shared = trial.project, "--out", trial.project.with_name("results")
    return {feature: workload.run(*DECOYLENS, *words, *shared).wall for feature, words in command_lines(trial).items()}


def command_lines(trial: Trial) -> dict[str, tuple[str | Path, ...]]:
    return {
        "Guidance": ("advise", "--model", trial.model),
        "Graft": ("advise", "--model", trial.model, "--graft"),
        **{kind.title: ("rank", *(("--export", name) if name in EXTRAS else ())) for name, kind in FORMATS.items()},
        "Saving the project": ("rank", "--export", "project"),
        "Ranking by a region": ("rank", "--region", REGION),
        "Training the HMM": ("rank", "--templates", trial.templates),
    }


def _trial(workload: Workload, size: str, models: Path) -> Trial:
    start = time.perf_counter()
    pool = api.rank(models, priors="builtin", cache=False)
    seconds = time.perf_counter() - start
    project = api.save(pool, workload.folder / "features" / "pool")
    return Trial(size, project, pool.entries[pool.order[len(pool) // 2]].name, workload.pool(_SMALL), seconds)
