"""The window's rows of the table of timings. Each scene runs in a new process, as a user's window does."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from qa_gui.dev.bench.rows import Row
from qa_gui.dev.bench.workload import LARGEST, MODELS, Workload

_FEW_MODELS, _SELECTED_RESIDUES = 12, 300


def first_run_rows(workload: Workload) -> Iterator[Row]:
    cold = {"NUMBA_CACHE_DIR": str(workload.folder / "kernels")}
    times = _play(workload, "demo", workload.folder, environment=cold)
    yield Row("The very first run, to a scored demo", times["scored"] - times["start"], "s", at_most=20)


def window_rows(workload: Workload) -> Iterator[Row]:
    selecting = _play(workload, "select", workload.pool(_FEW_MODELS, _SELECTED_RESIDUES))  # first: it may compile
    count = workload.scaled(MODELS)
    fresh, again = (_play(workload, "open", workload.pool(count)) for _ in range(2))
    yield Row("First window", fresh["window"] - fresh["start"], "s", at_most=1)
    yield from _opening_rows(fresh, count)
    yield Row(f"Reopening {count:,} cached models", again["scored"] - again["opening"], "s", "from opening", at_most=2)
    view = "a plain trace, for want of WebGL" if selecting["painted"] else "3D in WebGL"
    yield Row(
        f"Selecting a model of {_SELECTED_RESIDUES} residues", 1000 * selecting["select"], "ms", view, at_most=250
    )
    rows = workload.scaled(LARGEST)
    yield from _table_rows(_play(workload, "table", workload.pool(_FEW_MODELS), str(rows)), f"{rows:,} repeated rows")


def largest_window_rows(workload: Workload) -> Iterator[Row]:
    count = workload.scaled(LARGEST)
    times = _play(workload, "table", workload.pool(count), str(count))
    yield from _opening_rows(times, count)
    yield Row(f"Scoring {count:,} models in the window", times["scored"] - times["opening"], "s")
    yield Row("Memory of that window", times["memory"], "GB", "without its child processes")
    yield from _table_rows(times, f"{count:,} rows")
    yield Row(f"Selecting one of {count:,} models", 1000 * times["select"], "ms", at_most=250)
    for name in ("Heat map", "Clusters"):
        yield Row(
            f"{name}, {count:,} models", times[name], "s", f"longest pause {1000 * times[f'{name} pause']:.0f} ms"
        )


def feature_rows(workload: Workload) -> Iterator[Row]:
    """A row holds the slowest of the ways that the feature has."""
    from qa_gui.dev.bench import features  # it is large, and the other parts' processes would inherit the peak

    for trial in features.trials(workload):
        api, command = features.api_seconds(trial), features.command_seconds(workload, trial)
        window = _play(workload, "features", trial.project, trial.model, str(trial.templates))
        for name in dict.fromkeys([*api, *(name for name in window if f"{name} pause" in window)]):
            ways = {"API": api, "command": command, "window": window}
            seconds = {way: times[name] for way, times in ways.items() if name in times}
            detail = ", ".join(f"{way} {value:.2f}" for way, value in seconds.items())
            pause = f" (longest pause {1000 * window[f'{name} pause']:.0f} ms)" if name in window else ""
            yield Row(f"{name}, {trial.size}", max(seconds.values()), "s", detail + pause)


def _opening_rows(times: dict[str, float], count: int) -> Iterator[Row]:
    yield Row(f"First rows of {count:,} models", times["rows"] - times["opening"], "s", "from opening", at_most=3)
    yield Row("Longest pause while they are scored", 1000 * times["pause"], "ms", at_most=100)


def _table_rows(times: dict[str, float], rows: str) -> Iterator[Row]:
    yield Row(f"Sorting {rows}", 1000 * times["sort"], "ms", "the slower of names and numbers", at_most=200)
    yield Row(f"Filtering {rows}", 1000 * times["filter"], "ms", "the slower of a word and a limit", at_most=200)


def _play(
    workload: Workload, scene: str, pool: Path, *more: str, environment: Mapping[str, str] | None = None
) -> dict[str, float]:
    start = time.time()
    cost = workload.run(sys.executable, "-P", "-m", "qa_gui.dev.bench", scene, pool, *more, environment=environment)
    return {"start": start, "memory": cost.memory, **json.loads(cost.output.splitlines()[-1])}
