"""Scripted use of the real window. A scene is a generator that the event loop advances between its other work."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from qa_gui.errors import InputError
from qa_gui.pipeline import Settings
from qa_gui.ui import MainWindow, run, start_application

Times = dict[str, float]
"""Seconds. A moment is by `time.time`, so that the process that started this one can count from its start."""

Steps = Iterator[tuple[str, Callable[[], object]]]
"""Each action, under the name by which it is timed."""

_TICK_MILLISECONDS = 4
_CLICKS = 10


def play(scene: str, pool: Path, *more: str) -> Times:
    """scene: demo or open, which only score; or one of `_SCENES`, which goes on with these arguments."""
    times: Times = {}
    failures: list[Exception] = []
    script = _script(scene, more, times, failures)

    def tick() -> None:
        try:
            if next(script, True) or failures:
                QApplication.exit(0)
        except Exception as error:
            failures.append(error)

    with tempfile.TemporaryDirectory() as preferences:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        timer = QTimer(start_application(), interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        settings = Settings(priors="builtin", cache=scene == "open")
        run([pool], settings, demo=scene == "demo", screenshot=None, given=frozenset({"priors"}))
    if failures:
        raise InputError(str(failures[0]))
    return times


def _script(scene: str, more: tuple[str, ...], times: Times, failures: list[Exception]) -> Iterator[None]:
    while not (shown := [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()]):
        yield
    window = shown[0]
    window.workbench.failed.connect(failures.append)
    times["window"] = time.time()
    # A small cached pool can open between two turns.
    while not window.workbench.scoring and window.selection.assessment is None:
        yield
    times["opening"] = time.time()
    pauses: list[float] = []
    for _ in _until_drawn(window, lambda: None, pauses):
        yield
        if window.selection.assessment is not None:
            times.setdefault("rows", time.time())
        if not window.workbench.scoring:
            times.setdefault("scored", time.time())
    times["pause"], times["painted"] = max(pauses), window.pane("structure").view.web is None
    taken: dict[str, list[float]] = {}
    for name, action in _SCENES[scene](window, *more) if scene in _SCENES else ():
        pauses.clear()
        yield from _until_drawn(window, action, pauses)
        taken.setdefault(name, []).append(sum(pauses))
        times[name], times[f"{name} pause"] = (median if name == "select" else max)(taken[name]), max(pauses)
    times.pop("", None)


def _until_drawn(window: MainWindow, action: Callable[[], object], pauses: list[float]) -> Iterator[None]:
    """From the action until all its work has ended and been painted. Notes the time between each two turns."""
    before, idle_turns = time.perf_counter(), 0
    action()
    while idle_turns < 2:
        yield
        now = time.perf_counter()
        pauses.append(now - before)
        before, idle_turns = now, idle_turns + 1 if window.idle else 0


def _select(window: MainWindow) -> Steps:
    assert window.selection.assessment is not None
    for index in window.selection.assessment.order[1 : _CLICKS + 1]:
        yield "select", partial(window.selection.choose_models, [index])


def _table(window: MainWindow, rows: str) -> Steps:
    """A smaller pool is first repeated to this many rows."""
    from qa_gui.dev.bench.pools import repeated

    pool, table = window.selection.assessment, window.pane("table")
    assert pool is not None
    if is_repeated := len(pool) < int(rows):
        yield "", partial(window.selection.show, repeated(pool, int(rows)))
    names = [column.name for column in table.cells.columns]
    yield from (("sort", partial(table.sort_by, names.index(name))) for name in ("model", "quality"))
    yield from (("filter", partial(table.filter.setText, text)) for text in ("quality>0.3", "model_1", ""))
    if not is_repeated:
        yield from _select(window)
        yield from _maps(window)


def _maps(window: MainWindow) -> Steps:
    yield "Heat map", partial(window.docks.show_pane, "heat_map")
    yield "Clusters", partial(window.docks.show_pane, "pool_map")
    yield "", partial(window.docks.show_pane, "table")


def _features(window: MainWindow, model: str, templates: str) -> Steps:
    from qa_gui.dev.bench.features import REGION
    from qa_gui.export import FORMATS

    workbench, pool, project = window.workbench, window.selection.assessment, window.workbench.pool.project_path
    assert pool is not None and project is not None
    yield "Opening the project", partial(workbench.open, [project])
    yield from _maps(window)
    yield "", partial(window.selection.choose_models, [pool.index(model)])
    yield "Geometry", partial(window.docks.show_pane, "geometry")
    yield "Why this score", partial(window.docks.show_pane, "reasons")
    yield "", partial(window.docks.show_pane, "ranks")
    yield "Guidance", partial(window.docks.show_pane, "refine")
    if window.pane("refine").advice.grafts:
        yield "Graft", partial(window.pane("refine").follow, None)
    yield "", partial(window.docks.show_pane, "residues")
    for name, kind in FORMATS.items():
        yield kind.title, partial(window.commands.exporter(name), project.with_name(name + kind.suffix))
    yield "Saving the project", partial(workbench.save, project.with_name("saved"))
    yield "Ranking by a region", partial(workbench.change_settings, "Rank by region", region=REGION)
    yield "Training the HMM", partial(workbench.change_settings, "Change settings", templates=Path(templates))


_SCENES: dict[str, Callable[..., Steps]] = {"select": _select, "table": _table, "features": _features}
