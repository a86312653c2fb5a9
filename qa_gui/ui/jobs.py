"""Work that runs off the window's thread, with progress, Cancel and no late answers."""

import gc
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, partial
from threading import Event, Thread, active_count
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from qa_gui.errors import Cancelled
from qa_gui.progress import Progress

T = TypeVar("T")

_REPORT_SECONDS = 0.05
_COLLECT_MILLISECONDS = 300
_SLOW_COLLECTION_SECONDS = 0.01


@dataclass(eq=False)
class _JobRequest:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    report: Progress | None
    stop: Event = field(default_factory=Event)
    resume_at: float = 0


class Jobs:
    """Each job has a key. A new job cancels the one with the same key, whose answer is dropped, and starts after it."""

    def __init__(self, failed: Callable[[Exception], object]) -> None:
        self._failed = failed
        self._caller = _window_thread_caller()
        self._running: dict[Hashable, tuple[_JobRequest, Thread]] = {}
        self._waiting: dict[Hashable, _JobRequest] = {}
        self._closed = False

    @property
    def idle(self) -> bool:
        return not self._running

    def start(
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        failed: Callable[[Exception], object] | None = None,
        report: Progress | None = None,
    ) -> None:
        """Call `work(progress)` on another thread. `done`, `failed` and `report` are called on this one."""
        if self._closed:
            return
        self.cancel(key)
        self._waiting[key] = _JobRequest(work, done, failed or self._failed, report)
        self._start_waiting(key)

    def callback(self, key: Hashable, receiver: Callable[..., object]) -> Callable[..., None]:
        """A function by which the running job with this key has `receiver` called on the window's thread."""
        return lambda *arguments: self._send(self._running[key][0], receiver, *arguments)

    def cancel(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if key in self._running:
            self._running[key][0].stop.set()

    def pause(self, key: Hashable, seconds: float) -> None:
        """Hold the running job at its next report of progress, so that it hands out no new work meanwhile."""
        if key in self._running:
            self._running[key][0].resume_at = time.monotonic() + seconds

    def close(self) -> None:
        """Cancel everything, and start nothing more. Each thread ends at its next report of progress."""
        self._closed = True
        for key in self._running:
            self.cancel(key)

    def _start_waiting(self, key: Hashable) -> None:
        if key in self._waiting and key not in self._running:
            job = self._waiting.pop(key)
            thread = Thread(target=self._run, args=(key, job), name="decoylens job")
            self._running[key] = job, thread
            thread.start()

    def _run(self, key: Hashable, job: _JobRequest) -> None:
        reported = "", 0.0

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal reported
            if job.stop.wait(max(job.resume_at - time.monotonic(), 0)):
                raise Cancelled
            if job.report and (stage != reported[0] or time.monotonic() > reported[1] + _REPORT_SECONDS):
                reported = stage, time.monotonic()
                self._send(job, job.report, stage, done, total)

        try:
            self._send(job, job.done, job.work(progress))
        except Exception as error:
            self._send(job, job.failed, error)
        finally:
            self._caller.requested.emit(partial(self._finish, key))

    def _send(self, job: _JobRequest, receiver: Callable[..., object], *arguments: Any) -> None:
        self._caller.requested.emit(lambda: job.stop.is_set() or receiver(*arguments))

    def _finish(self, key: Hashable) -> None:
        self._running.pop(key)[1].join()
        self._start_waiting(key)


class _WindowThreadCaller(QObject):
    """Calls functions on the thread that made it."""

    requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.requested.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()


@cache
def _window_thread_caller() -> _WindowThreadCaller:
    return _WindowThreadCaller()


def collect_garbage_on_this_thread() -> None:
    """Python collects cycles on whichever thread allocates, and a Qt object that dies on a worker crashes Qt."""
    gc.disable()
    timer = QTimer(QCoreApplication.instance(), interval=_COLLECT_MILLISECONDS)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    """What survives a slow collection, such as a large pool, is not looked at again, so the next is quick."""
    # A job that frees as much as it makes leaves the count low, however many new objects it piles up.
    if gc.get_count()[0] > gc.get_threshold()[0] or active_count() > 1:
        start = time.thread_time()
        gc.collect()
        if time.thread_time() - start > _SLOW_COLLECTION_SECONDS:
            gc.freeze()
