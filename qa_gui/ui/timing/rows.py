"""The window's rows of the table of timings. Each scene runs in a new process, as a user's window does."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from qa_gui.evaluation.timing.rows import Row
from qa_gui.evaluation.timing.workload import MODELS, Workload

_TABLE_ROWS = 50_000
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
    yield Row(f"First rows of {count:,} models", fresh["rows"] - fresh["opening"], "s", "from opening", at_most=3)
    yield Row(f"Reopening {count:,} cached models", again["scored"] - again["opening"], "s", "from opening", at_most=2)
    yield Row("Longest pause while scoring", 1000 * fresh["pause"], "ms", at_most=100)
    view = "a plain trace, for want of WebGL" if selecting["painted"] else "3D in WebGL"
    yield Row(
        f"Selecting a model of {_SELECTED_RESIDUES} residues", 1000 * selecting["select"], "ms", view, at_most=250
    )
    rows = workload.scaled(_TABLE_ROWS)
    table = _play(workload, "table", workload.pool(_FEW_MODELS), rows)
    yield Row(f"Sorting {rows:,} rows", 1000 * table["sort"], "ms", "the slower of names and numbers", at_most=200)
    yield Row(f"Filtering {rows:,} rows", 1000 * table["filter"], "ms", "the slower of a word and a limit", at_most=200)
    yield Row(f"Heat map of {rows:,} models", table["heat_map"], "s")
    yield Row(f"Pool map of {rows:,} models", table["pool_map"], "s")


def _play(
    workload: Workload, scene: str, pool: Path, rows: int = 0, environment: Mapping[str, str] | None = None
) -> dict[str, float]:
    start = time.time()
    cost = workload.run(sys.executable, "-P", "-m", "qa_gui.ui.timing", scene, pool, str(rows), environment=environment)
    return {"start": start, **json.loads(cost.output.splitlines()[-1])}
