"""How time and memory grow with threads, models and residues."""

import time
from collections.abc import Iterator

from qa_gui.dev.bench.rows import Row
from qa_gui.dev.bench.workload import BUILTIN, LARGEST, MODELS, RESIDUES, Workload
from qa_gui.pipeline import Assessment, LocalExecutor, Runner, Settings, make_plan, read_paths, with_needs
from qa_gui.progress import silent

_LONG_MODELS = 100


def thread_rows(workload: Workload) -> Iterator[Row]:
    for count in (workload.scaled(MODELS), workload.scaled(10 * MODELS)):
        work = f"Two threads against one, {count:,} models"
        if Settings().threads < 2:
            yield Row(work, None, "times", "there is only one processor", at_least=1.85)
            continue
        one, two = (workload.rank(workload.pool(count), "--jobs", jobs, *BUILTIN).wall for jobs in "12")
        yield Row(work, one / two, "times", f"{two:.1f} s against {one:.1f} s, from start to exit", at_least=1.85)


def model_rows(workload: Workload) -> Iterator[Row]:
    counts = workload.scaled(MODELS), workload.scaled(10 * MODELS)
    few, many = (workload.rank(workload.pool(count), "--jobs", "1", *BUILTIN) for count in counts)
    work = f"Ten times the models, {counts[0]:,} to {counts[1]:,}"
    yield Row(work, many.cpu / few.cpu, "times", f"{many.cpu:.1f} CPU s against {few.cpu:.1f}", at_most=11)
    yield Row(f"Memory, {counts[1]:,} models", many.memory, "GB", f"{few.memory:.2f} GB for {counts[0]:,}", at_most=1)


def largest_rows(workload: Workload) -> Iterator[Row]:
    count = workload.scaled(LARGEST)
    cost = workload.rank(workload.pool(count), *BUILTIN)
    yield Row(f"Ranking {count:,} models", cost.wall, "s", f"{1000 * cost.cpu / count:.1f} CPU ms a model")
    yield Row(f"Memory, {count:,} models", cost.memory, "GB", "of the largest process", at_most=3)


def residue_rows(workload: Workload) -> Iterator[Row]:
    count = workload.scaled(_LONG_MODELS)
    _seconds_without_priors(workload, 2, RESIDUES)  # loads the kernels
    short, long = (_seconds_without_priors(workload, count, residues) for residues in (RESIDUES, 10 * RESIDUES))
    work = f"Ten times the residues, {RESIDUES} to {10 * RESIDUES:,}, {count:,} models"
    yield Row(work, long / short, "times", f"{long:.1f} CPU s against {short:.1f}, priors aside", at_most=15)


def _seconds_without_priors(workload: Workload, models: int, residues: int) -> float:
    """CPU time to read and score, on one thread."""
    pool, settings = workload.pool(models, residues), Settings(priors="builtin", jobs=1, cache=False)
    with LocalExecutor(1) as executor:
        runner, start = Runner(executor), time.process_time()
        (read,) = read_paths([pool], settings, executor, silent)
        reading = time.process_time() - start
        prepared = runner.complete(Assessment.unscored(read, settings), with_needs(["priors"], make_plan(settings)))
        start = time.process_time()
        runner.update(prepared)
        return reading + time.process_time() - start
