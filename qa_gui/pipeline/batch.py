"""Scoring a screen from its files, a pool at a time, so that memory stays flat and any machine can take a pool.

A finished pool is never redone, and one that fails does not stop the rest.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from qa_gui.errors import Cancelled, InputError
from qa_gui.io import input_files, is_archive, is_hidden, is_other_kind, job_of_file, model_stem, natural_order
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import Inputs
from qa_gui.pipeline.executors import ClusterExecutor, LocalExecutor, Relay
from qa_gui.pipeline.groups import GroupSummary, check_predictor
from qa_gui.pipeline.intake import checked_paths
from qa_gui.pipeline.plan import check_scores_apply, check_settings, fingerprint, make_plan
from qa_gui.pipeline.release import version
from qa_gui.pipeline.run import assess_groups
from qa_gui.pipeline.runner import KnownChains
from qa_gui.pipeline.screen import FEW_JOBS
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress, part, silent
from qa_gui.scores import find_weights
from qa_gui.storage import clear_unfinished, write_text

POOL_NAME = "{pool}"
"""In the path of a setting, this stands for each pool's name."""

BATCH_RECORD = "batch.json"
"""Marks the output folder of a batch."""
_RECEIPT = "finished.json"
_SMALL_BYTES = 20 * 10**6
"""A pool of no more is one worker's. A larger one is itself shared among the workers."""
_SECONDS_A_POOL = 0.2
"""A low guess."""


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
class Task:
    """One pool's work, which may be sent to another machine."""

    name: str
    paths: tuple[Path, ...]
    folder: Path
    settings: Settings
    write: Writer
    outputs: str
    """Says what `write` writes, so that asking for more is not taken for finished."""
    release: str
    """The fingerprint of the DecoyLens that planned it."""
    chains: KnownChains


def plan_batch(
    root: Path, out: Path, settings: Settings, write: Writer, outputs: str, progress: Progress = silent
) -> tuple[list[Task], list[str]]:
    """A task for each pool of `root`, and notes for the user. Marks `out`."""
    root, out = root.absolute(), out.absolute()
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. A batch is a folder that holds pools: folders, archives or models.")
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
    pools, others = _find_pools(paths)
    if not pools:
        raise InputError(f"{root} holds no folder, archive or model.")
    settings, notes = _with_one_predictor(settings, out, progress)
    record = {"version": version(), "root": str(root), "priors": settings.priors if _predicts(settings) else None}
    write_text(out / BATCH_RECORD, json.dumps(record) + "\n")
    if others:
        more = " and more" * (len(others) > 3)
        notes.append(f"Passed over, as no pool or part of one: {', '.join(others[:3])}{more}.")
    common = write, outputs, fingerprint(settings), KnownChains()
    tasks = [Task(name, own, out / name, settings_of(root / name, settings), *common) for name, own in pools.items()]
    return tasks, notes


def _find_pools(paths: list[Path]) -> tuple[dict[str, tuple[Path, ...]], list[str]]:
    """The paths of each pool by its name, and the names that are passed over.

    Each folder and archive is a pool, and so are the loose models of each job. Beside folders, a loose model may be
    a native, so it counts only if a predictor has named it.
    """
    whole = {path.name: path for path in paths if path.is_dir() or is_archive(path.name)}
    loose = {
        path: job_of_file(path.name) for path in paths if path.name not in whole and model_stem(path.name) != path.name
    }
    pools: dict[str, tuple[Path, ...]] = {}
    for path, (job, is_predictors) in loose.items():
        if is_predictors or not whole:
            pools[job] = (*pools.get(job, ()), path)
    suspects = loose if pools else paths  # Other files beside a predictor's models are its own.
    for name, path in whole.items():
        job, _, ending = name.rpartition("_")
        if not (job in pools and ending.startswith(("env", "pair"))):  # ColabFold's folders of alignments
            pools[name] = (*pools.get(name, ()), path)
    used = {path.name for own in pools.values() for path in own}
    others = [path.name for path in suspects if path.name not in used]
    return {name: pools[name] for name in sorted(pools, key=natural_order)}, others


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


def run_here(tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
    """Outcomes in the order that they finish. Of many pools, the workers share out the small ones."""
    small: list[Task] = []
    done, relay, whole = 0, Relay(), part(progress, 0, 1)

    def stage() -> str:
        return f"Scoring pool {min(done + 1, len(tasks)):,} of {len(tasks):,}"

    def report(_: str, steps: int, total: int) -> None:
        part(whole, done / len(tasks), (done + 1) / len(tasks))(stage(), steps, total)

    for task in tasks:
        # The first goes alone, so that a shared target is in the cache before the workers want it.
        if done and len(tasks) > FEW_JOBS and _is_small(task):
            small.append(task)
            report("", 0, 0)
        else:
            yield run_task(task, report)
            done += 1
    with LocalExecutor(tasks[0].settings.threads) as executor:
        executor.expect(len(small) * _SECONDS_A_POOL)
        try:
            work, sent = (
                partial(run_task, progress=relay),
                (replace(t, settings=t.settings.replace(jobs=1)) for t in small),
            )
            for _, outcome in executor.map(work, sent, lambda: report("", 0, 0), failure):
                done += 1
                yield outcome
        finally:
            relay.stop.set()


def _is_small(task: Task) -> bool:
    """Only its models count, and not a predictor's far larger side files."""
    with suppress(OSError, InputError):
        files = [file for file in input_files(task.paths) if is_archive(file.name) or not is_other_kind(file.name)]
        return sum(file.stat().st_size for file in files) <= _SMALL_BYTES
    return True


def run_on_cluster(tasks: list[Task], scheduler: str, progress: Progress) -> Iterator[Outcome]:
    """Outcomes in the order that they finish."""

    def tick() -> None:
        progress(
            "Scoring pools on the cluster" if cluster.workers else "Waiting for a worker to join", done, len(tasks)
        )

    progress("Connecting to the scheduler", 0, 0)
    # A worker runs one task on each of its threads, so a task starts no more unless it is told to.
    sent, done = (replace(task, settings=task.settings.replace(jobs=task.settings.jobs or 1)) for task in tasks), 0
    with ClusterExecutor(scheduler) as cluster:
        for _, outcome in cluster.map(run_task, sent, tick, failure):
            done += 1
            yield outcome


def run_task(task: Task, progress: Progress = silent) -> Outcome:
    """Safe to run again, or twice at once: every file is written atomically, and the receipt is written last."""
    try:
        return _run(task, progress)
    except Cancelled:
        raise
    except Exception as error:  # Whatever one pool sets off, the others are still scored.
        return failure(task, error)


def failure(task: Task, error: BaseException) -> Outcome:
    """Also removes the pool's earlier results, which would otherwise open with the batch as if they were its own."""
    with suppress(OSError):
        (task.folder / _RECEIPT).unlink(missing_ok=True)
        task.write([], task.folder, silent)
    detail = " ".join(str(error).split())
    return Outcome(task.name, error=detail if isinstance(error, InputError) else f"{type(error).__name__}: {detail}")


def _run(task: Task, progress: Progress) -> Outcome:
    if task.release != fingerprint(task.settings):
        raise InputError("a worker has another release of DecoyLens, or other parameters, than the command")
    if not (task.folder.parent / BATCH_RECORD).is_file():
        raise InputError(f"a worker cannot see {task.folder.parent}; all machines must share the pools and the results")
    clear_unfinished(task.folder)
    paths = checked_paths(task.paths, task.settings)
    key = [Inputs(paths, task.settings, progress).digest, task.outputs]
    if earlier := _finished(task, key):
        return earlier
    (task.folder / _RECEIPT).unlink(missing_ok=True)
    groups = assess_groups(paths, task.settings, progress, chains=task.chains)
    check_scores_apply(task.settings, (group.pool for group in groups))
    check_predictor(groups[0], task.settings.priors)
    written = task.write(groups, task.folder, progress)
    problems = sum(summary.problems for summary in groups.summaries)
    outcome = Outcome(task.name, groups.summaries, groups[0].priors_source, problems, kept=written.kept)
    write_text(task.folder / _RECEIPT, json.dumps({"key": key, "files": written.files, "outcome": asdict(outcome)}))
    return outcome


def _finished(task: Task, key: list[str]) -> Outcome | None:
    """The outcome of an earlier run on the same files with the same settings, if all that it wrote is still there."""
    try:
        receipt = json.loads((task.folder / _RECEIPT).read_bytes())
        if receipt["key"] != key or not all((task.folder / name).is_file() for name in receipt["files"]):
            return None
        groups = tuple(GroupSummary.from_json(row) for row in receipt["outcome"]["groups"])
        return Outcome(**receipt["outcome"] | {"groups": groups, "resumed": True})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def settings_of(pool: Path, settings: Settings) -> Settings:
    texts = {name: value for name, value in settings.to_json().items() if isinstance(value, str)}
    if not any(POOL_NAME in text for text in texts.values()):
        return settings
    return Settings.from_json(
        settings.to_json() | {name: text.replace(POOL_NAME, pool.name) for name, text in texts.items()}
    )
