"""Scripted use of the real window. A scene is a generator that the event loop advances between its other work."""

import tempfile
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from qa_gui.assessment.settings import Settings
from qa_gui.errors import InputError
from qa_gui.ui.application import run, start_application
from qa_gui.ui.viewer.painted import PaintedView
from qa_gui.ui.window import Window

Times = dict[str, float]
"""Seconds. A moment is by `time.time`, so that the process that started this one can count from its start."""

_TICK_MILLISECONDS = 4
_CLICKS = 10


def play(scene: str, pool: Path, rows: int) -> Times:
    """scene: demo or open, which only score; select; or table, which fills the table with this many rows."""
    times: Times = {}
    failures: list[Exception] = []
    script = _script(scene, rows, times, failures)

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


def _script(scene: str, rows: int, times: Times, failures: list[Exception]) -> Generator[None, None, None]:
    while not (shown := [w for w in QApplication.topLevelWidgets() if isinstance(w, Window) and w.isVisible()]):
        yield
    window, selection = shown[0], shown[0].selection
    window.workbench.failed.connect(failures.append)
    times["window"] = time.time()
    while not window.workbench.scoring:
        yield
    times["opening"], times["pause"] = time.time(), 0
    while window.workbench.scoring:
        before = time.time()
        yield
        times["pause"] = max(times["pause"], time.time() - before)
        if selection.assessment is not None:
            times.setdefault("rows", time.time())
    times["scored"] = time.time()
    yield from _seconds(window, lambda: None)
    assert selection.assessment is not None
    if scene == "select":
        clicks = []
        for index in selection.assessment.order[1 : _CLICKS + 1]:
            clicks.append((yield from _seconds(window, partial(selection.choose_models, [index]))))
        times["select"], times["painted"] = median(clicks), isinstance(window.pane("structure").view, PaintedView)
    if scene == "table":
        yield from _large_table(window, rows, times)


def _large_table(window: Window, rows: int, times: Times) -> Generator[None, None, None]:
    from qa_gui.evaluation.timing.features import repeated

    assert window.selection.assessment is not None
    yield from _seconds(window, partial(window.selection.show, repeated(window.selection.assessment, rows)))
    table = window.pane("table")
    names = [column.name for column in table.cells.columns]
    actions = {
        "sort": [partial(table.sort_by, names.index(name)) for name in ("model", "quality")],
        "filter": [partial(table.filter.setText, text) for text in ("quality>0.3", "model_1", "")],
        **{name: [partial(window.show_pane, name)] for name in ("heat_map", "pool_map")},
    }
    for name, steps in actions.items():
        for step in steps:
            times[name] = max(times.get(name, 0), (yield from _seconds(window, step)))


def _seconds(window: Window, action: Callable[[], object]) -> Generator[None, None, float]:
    """From the action until all its work has ended and been painted."""
    start = time.perf_counter()
    action()
    for _ in range(2):
        yield
        while not window.idle:
            yield
    return time.perf_counter() - start
