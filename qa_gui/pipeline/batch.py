"""Scoring a folder of pools. A finished pool is never redone, and one that fails does not stop the rest."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from qa_gui.errors import Cancelled, InputError
from qa_gui.io import is_archive, is_hidden, natural_order
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import Inputs
from qa_gui.pipeline.executors import ClusterExecutor
from qa_gui.pipeline.groups import GroupSummary, check_predictor, group_overview
from qa_gui.pipeline.intake import checked_paths
from qa_gui.pipeline.plan import check_scores_apply, check_settings, fingerprint, make_plan
from qa_gui.pipeline.release import version
from qa_gui.pipeline.run import assess_groups
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress, silent, within
from qa_gui.scores import find_weights
from qa_gui.storage import clear_unfinished, write_text

POOL_NAME = "{pool}"
"""In the path of a setting, this stands for each pool's name."""

BATCH_RECORD = "batch.json"
"""Marks the output folder of a batch."""
_RECEIPT = "finished.json"


class Written(NamedTuple):
    """Paths within a folder of results."""

    files: tuple[str, ...]
    kept: tuple[str, ...]
    """An earlier run's files that stay, as they may hold the user's work."""


Writer = Callable[[Sequence[Assessment], Path, Progress], Written]
"""Puts a pool's results, or none, in the place of those that a folder has."""


@dataclass(frozen=True)
class Outcome:
    pool: str
    groups: tuple[GroupSummary, ...] = ()
    priors: str = ""
    problems: int = 0
    error: str = ""
    """Why the pool failed, if it did."""
    resumed: bool = False
    """It was finished by an earlier run."""
    kept: tuple[str, ...] = ()
    """As in `Written`."""


@dataclass(frozen=True)
class Job:
    """One pool's work, which may be sent to another machine."""

    pool: Path
    folder: Path
    settings: Settings
    write: Writer
    outputs: str
    """Says what `write` writes, so that asking for more is not taken for finished."""
    release: str
    """The fingerprint of the DecoyLens that planned it."""


def plan_batch(
    root: Path, out: Path, settings: Settings, write: Writer, outputs: str, progress: Progress = silent
) -> tuple[list[Job], list[str]]:
    """A job for each sub-folder and archive of `root`, and notes for the user. Marks `out`."""
    root, out = root.absolute(), out.absolute()
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. A batch is a folder that holds one folder or archive for each pool.")
    check_settings(settings)
    for path in settings.files:
        if POOL_NAME not in str(path) and not path.exists():
            raise InputError(f"{path}: there is no such file. For a file of each pool, put {POOL_NAME} in its path.")
    if out.resolve().is_relative_to(root.resolve()) and out.resolve().parent != root.resolve():
        raise InputError(f"The results cannot go among the pools, in {out}. Name a folder of their own.")
    paths = sorted(root.iterdir(), key=lambda path: natural_order(path.name))
    paths = [path for path in paths if not is_hidden(path.name) and not (path / BATCH_RECORD).exists()]
    if any(path.resolve() == out.resolve() and any(path.iterdir()) for path in paths):
        raise InputError(f"{out} is one of the pools. Name a folder of their own for the results.")
    paths = [path for path in paths if path.resolve() != out.resolve()]
    pools = [path for path in paths if path.is_dir() or is_archive(path.name)]
    if not pools:
        raise InputError(f"{root} holds no folder or archive. To score it as one pool, use `decoylens rank`.")
    settings, notes = _with_one_predictor(settings, out, progress)
    record = {"version": version(), "root": str(root), "priors": settings.priors if _predicts(settings) else None}
    write_text(out / BATCH_RECORD, json.dumps(record) + "\n")
    if others := sorted(path.name for path in set(paths) - set(pools)):
        more = " and more" * (len(others) > 3)
        notes.append(f"Passed over, as neither folders nor archives: {', '.join(others[:3])}{more}.")
    jobs = [
        Job(pool, out / pool.name, settings_of(pool, settings), write, outputs, fingerprint(settings)) for pool in pools
    ]
    return jobs, notes


def _predicts(settings: Settings) -> bool:
    return "predictor" in make_plan(settings)


def _with_one_predictor(settings: Settings, out: Path, progress: Progress) -> tuple[Settings, list[str]]:
    """Settle once whether ESM-2 can be had. A batch that began with it keeps to it, and so keeps what it has done."""
    with suppress(OSError, ValueError, KeyError):
        if json.loads((out / BATCH_RECORD).read_bytes())["priors"] == settings.priors:
            return settings, []
    if not _predicts(settings) or POOL_NAME in str(settings.esm_folder):
        return settings, []
    weights, notes = find_weights(settings.priors, settings.esm_folder, progress)
    return settings.replace(priors="esm" if weights else "builtin"), list(notes)


def run_here(jobs: list[Job], progress: Progress) -> Iterator[Outcome]:
    for done, job in enumerate(jobs):
        yield run_job(job, within(progress, f"{job.pool.name} ({done + 1} of {len(jobs)})"))


def run_on_cluster(jobs: list[Job], scheduler: str, progress: Progress) -> Iterator[Outcome]:
    """Outcomes in the order that they finish."""

    def tick() -> None:
        progress("Scoring pools on the cluster" if cluster.workers else "Waiting for a worker to join", done, len(jobs))

    progress("Connecting to the scheduler", 0, 0)
    # A worker runs one job on each of its threads, so a job starts no more unless it is told to.
    sent, done = [replace(job, settings=job.settings.replace(jobs=job.settings.jobs or 1)) for job in jobs], 0
    with ClusterExecutor(scheduler) as cluster:
        for _, outcome in cluster.map(run_job, sent, tick, failure):
            done += 1
            yield outcome


def run_job(job: Job, progress: Progress = silent) -> Outcome:
    """Safe to run again, or twice at once: every file is written atomically, and the receipt is written last."""
    try:
        return _run(job, progress)
    except Cancelled:
        raise
    except Exception as error:  # Whatever one pool sets off, the others are still scored.
        return failure(job, error)


def failure(job: Job, error: BaseException) -> Outcome:
    """Also removes the pool's earlier results, which would otherwise open with the batch as if they were its own."""
    with suppress(OSError):
        (job.folder / _RECEIPT).unlink(missing_ok=True)
        job.write([], job.folder, silent)
    detail = " ".join(str(error).split())
    return Outcome(
        job.pool.name, error=detail if isinstance(error, InputError) else f"{type(error).__name__}: {detail}"
    )


def _run(job: Job, progress: Progress) -> Outcome:
    if job.release != fingerprint(job.settings):
        raise InputError("a worker has another release of DecoyLens, or other parameters, than the command")
    if not (job.folder.parent / BATCH_RECORD).is_file():
        raise InputError(f"a worker cannot see {job.folder.parent}; all machines must share the pools and the results")
    clear_unfinished(job.folder)
    paths = checked_paths([job.pool], job.settings)
    key = [Inputs(paths, job.settings, progress).digest, job.outputs]
    if earlier := _finished(job, key):
        return earlier
    (job.folder / _RECEIPT).unlink(missing_ok=True)
    groups = assess_groups(paths, job.settings, progress)
    check_scores_apply(job.settings, [group.pool for group in groups])
    check_predictor(groups[0], job.settings.priors)
    written = job.write(groups, job.folder, progress)
    problems = sum(len(group.problems) for group in groups)
    outcome = Outcome(
        job.pool.name, tuple(group_overview(groups)), groups[0].priors_source, problems, kept=written.kept
    )
    write_text(job.folder / _RECEIPT, json.dumps({"key": key, "files": written.files, "outcome": asdict(outcome)}))
    return outcome


def _finished(job: Job, key: list[str]) -> Outcome | None:
    """The outcome of an earlier run on the same files with the same settings, if all that it wrote is still there."""
    try:
        receipt = json.loads((job.folder / _RECEIPT).read_bytes())
        if receipt["key"] != key or not all((job.folder / name).is_file() for name in receipt["files"]):
            return None
        groups = tuple(GroupSummary(**row) for row in receipt["outcome"]["groups"])
        return Outcome(**receipt["outcome"] | {"groups": groups, "resumed": True})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def settings_of(pool: Path, settings: Settings) -> Settings:
    texts = {name: value for name, value in settings.to_json().items() if isinstance(value, str)}
    return Settings.from_json(
        settings.to_json() | {name: text.replace(POOL_NAME, pool.name) for name, text in texts.items()}
    )
