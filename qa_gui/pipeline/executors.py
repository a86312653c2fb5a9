"""Sharing out work: on this machine's threads and processes, or on a Dask cluster. Both have the same `map`."""

import logging
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import count, islice
from threading import Event, Thread
from typing import Any, Literal, Self, TypeVar

from threadpoolctl import threadpool_limits

from qa_gui.errors import Cancelled, InputError
from qa_gui.progress import Progress

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Tick = Callable[[], object]
"""Called on the caller's thread several times a second. It stops the work by raising, and pauses it by waiting."""
Place = Literal["anywhere", "threads", "caller"]
"""Where work may run: anywhere; only on this process's threads; or on the caller's own thread in place of those."""

_TICK_SECONDS = 0.1
_BUNDLE_SECONDS = 0.03
"""Items are handed out in bundles of about this much work, since waking a worker is costly."""
_IN_HAND = 2
"""The bundles that a worker holds, so that it never waits for the caller."""
_SECONDS_A_PROCESS = 3.0
"""The work that repays the second that a process takes to start."""
_PROCESS_BYTES = 400 * 10**6
_CHILD_ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a large target's tables for a leak, and restart
}
_CONNECT_SECONDS = 10

_log = logging.getLogger("decoylens")


class Relay:
    """A `Progress` for work on other threads. It keeps the latest report for the caller's, and passes on a stop."""

    def __init__(self, stage: str = "") -> None:
        self.stage, self.share = stage, 0.0
        self.stop = Event()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self.stop.is_set():
            raise Cancelled
        self.stage, self.share = stage, done / (total or 1)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is stopped by other means."""
        return Relay, ()


class Executor(ABC):
    """Use it in a `with` block. On leaving, work that has not begun is dropped, and nothing waits for the rest."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._stack = ExitStack()
        self._local = ThreadPoolExecutor(threads, thread_name_prefix="decoylens")
        self._stack.callback(self._local.shutdown, wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        # The workers share out the processors, so a matrix product must not start threads of its own.
        self._stack.enter_context(threadpool_limits(1, "blas"))
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def map(
        self,
        work: Callable[[Item], Answer],
        items: Iterable[Item],
        tick: Tick,
        lost: Callable[[Item, Exception], Answer] | None = None,
        place: Place = "anywhere",
    ) -> Iterator[tuple[int, Answer]]:
        """Yield each item's index and `work(item)`, in the order that they finish.

        lost: gives the answer for an item that kills every worker that takes it. Without it, that is an error.
        """
        numbered, size = enumerate(items), 1
        pending: dict[Future[Any], tuple[Any, list[tuple[int, Item]]]] = {}
        try:
            while True:
                tick()
                while (worker := self._free_worker([each for each, _ in pending.values()], place)) and (
                    bundle := list(islice(numbered, size))
                ):
                    pending[worker.submit(work, [item for _, item in bundle])] = worker, bundle
                if not pending:
                    return
                for future in wait(pending, _TICK_SECONDS, FIRST_COMPLETED).done:
                    worker, bundle = pending.pop(future)
                    if isinstance(worker, _Here) or not future.exception():
                        answers, seconds = future.result()
                        size = max(1, min(2 * size, int(_BUNDLE_SECONDS * len(bundle) / (seconds + 1e-6))))
                    else:
                        answers = [self._recover(worker, future, work, item, tick, lost) for _, item in bundle]
                    yield from zip((index for index, _ in bundle), answers, strict=True)
        finally:
            for future, (worker, _) in pending.items():
                worker.withdraw(future)

    def map_in_order(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """As the builtin, for items that take the caller some time to make, and that report their own progress."""
        early: dict[int, Answer] = {}
        due = 0
        for index, answer in self.map(work, items, lambda: None, place="caller"):
            early[index] = answer
            while due in early:
                yield early.pop(due)
                due += 1

    def map_on_threads(
        self, work: Callable[[Item], Answer], items: Sequence[Item], progress: Progress, stage: str
    ) -> list[Answer]:
        """For work that cannot be sent elsewhere, or is not worth it."""
        answers: dict[int, Answer] = {}
        answers.update(self.map(work, items, lambda: progress(stage, len(answers), len(items)), place="threads"))
        return [answers[index] for index in range(len(items))]

    def start(self, chore: Callable[[], object], tick: Tick) -> Callable[[], None]:
        """Begin a chore on a thread of its own, and return a function that waits for it. Its errors are not raised."""
        thread = ThreadPoolExecutor(1, thread_name_prefix="decoylens")
        future = thread.submit(chore)
        thread.shutdown(wait=False)

        def await_chore() -> None:
            _finished(future, tick)

        return await_chore

    def expect(self, seconds: float) -> None:  # noqa: B027
        """Get ready for about this much work in all."""

    def prepare(self, chore: Callable[[], object]) -> None:  # noqa: B027
        """Have each worker that is not a thread do this before it takes more items."""

    @abstractmethod
    def _free_worker(self, busy: list[Any], place: Place) -> Any:
        """One that has room for a bundle, or None. busy: the worker of each bundle in hand."""

    @abstractmethod
    def _recover(self, worker: Any, failed: Future[Any], work: Any, item: Any, tick: Tick, lost: Any) -> Any:
        """The answer for an item whose bundle a worker failed to do."""


def _run_bundle(work: Callable[[Item], Answer], bundle: list[Item]) -> tuple[list[Answer], float]:
    start = time.perf_counter()
    return list(map(work, bundle)), time.perf_counter() - start


def _finished(future: Future[Any], tick: Tick) -> Future[Any]:
    while wait([future], _TICK_SECONDS).not_done:
        tick()
    return future


class _Here:
    """This process's threads, or else the caller's own."""

    def __init__(self, threads: ThreadPoolExecutor | None) -> None:
        self._threads = threads

    def submit(self, work: Any, bundle: list[Any]) -> Future[Any]:
        if self._threads:
            return self._threads.submit(_run_bundle, work, bundle)
        future: Future[Any] = Future()
        future.set_result(_run_bundle(work, bundle))
        return future

    def withdraw(self, future: Future[Any]) -> None:
        future.cancel()


class _Process:
    """One child process. Unlike `multiprocessing`, loky neither forks a window nor runs the user's script again."""

    def __init__(self) -> None:
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=_CHILD_ENVIRONMENT)
        self._work: object = None
        self._serials = count()
        self.chore = self._pool.submit(int)
        """It takes no items until this is done."""

    def submit(self, work: Any, bundle: list[Any]) -> Future[Any]:
        """The work, which may hold a target's priors, is sent only once."""
        is_new, self._work = work is not self._work, work
        if is_new:
            self._serial = next(self._serials)
        return self.call(_run_kept_work, self._serial, work if is_new else None, bundle)

    def call(self, *call: Any) -> Future[Any]:
        try:
            return self._pool.submit(*call)
        except RuntimeError as error:  # It has died since its last answer.
            future: Future[Any] = Future()
            future.set_exception(error)
            return future

    def withdraw(self, future: Future[Any]) -> None:
        """Its bundles are short, and it is killed on leaving the executor."""

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


_kept_work: dict[int, Any] = {}


def _run_kept_work(serial: int, work: Any, bundle: list[Any]) -> tuple[list[Any], float]:
    if work is not None:
        _kept_work.clear()
        _kept_work[serial] = work
    return _run_bundle(_kept_work[serial], bundle)


def _end_with(parent: int) -> None:
    """A child must not outlive a parent that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


class LocalExecutor(Executor):
    """Half of a model's time is spent outside the kernels, where threads take turns at the interpreter. So where there
    is enough work and memory, all threads but one give way to processes."""

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._processes: list[_Process] = []
        self._started = 0
        self._threads, self._caller = _Here(self._local), _Here(None)

    def expect(self, seconds: float) -> None:
        if (more := min(self.threads - 1, int(seconds / _SECONDS_A_PROCESS)) - self._started) > 0:
            import psutil

            self._started += more
            # Half of the free memory is left for the pool and its results.
            room = psutil.virtual_memory().available // 2 // _PROCESS_BYTES
            self._processes += [self._start() for _ in range(min(more, room))]

    def prepare(self, chore: Callable[[], object]) -> None:
        for process in self._processes:
            process.chore = process.call(chore)

    def _start(self) -> _Process:
        process = _Process()
        self._stack.callback(process.close)
        return process

    def _free_worker(self, busy: list[Any], place: Place) -> Any:
        ready = [process for process in self._processes if process.chore.done() and place != "threads"]
        if process := next((process for process in ready if busy.count(process) < _IN_HAND), None):
            return process
        if place == "caller":
            return None if self._caller in busy else self._caller
        # A spare bundle is queued only where no idle thread would start on it at once.
        room = self.threads - len(ready) if ready else _IN_HAND * self.threads
        return self._threads if busy.count(self._threads) < room else None

    def _recover(self, worker: Any, failed: Future[Any], work: Any, item: Any, tick: Tick, lost: Any) -> Any:
        """The items of a process that died are tried again, one at a time, so that the one to blame shows itself."""
        from loky import BrokenProcessPool

        error = failed.exception()
        died = isinstance(error, BrokenProcessPool)
        if worker in self._processes:
            _log.warning("A worker process %s, and its work is done again: %s", "died" if died else "failed", error)
            self._processes.remove(worker)
        if died and not self._processes:
            spare = self._start()
            self._processes += [] if _finished(spare.chore, tick).exception() else [spare]
        if not died or not self._processes:
            return _finished(self._threads.submit(work, [item]), tick).result()[0][0]
        again = _finished(self._processes[-1].submit(work, [item]), tick)
        if lost and isinstance(again.exception(), BrokenProcessPool):
            self._processes.pop()
            return lost(item, RuntimeError("it killed the process that worked on it"))
        return again.result()[0][0]


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._pool = client.get_executor(pure=False)

    def submit(self, work: Any, bundle: list[Any]) -> Future[Any]:
        return self._pool.submit(_run_bundle, work, bundle)

    def withdraw(self, future: Future[Any]) -> None:
        future.cancel()


class ClusterExecutor(Executor):
    """The Dask cluster that a user names. Dask itself gives the work of a worker that dies to another."""

    def __init__(self, scheduler: str) -> None:
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError as error:
            raise InputError("--scheduler needs Dask: install DecoyLens with its `cluster` extra.") from error
        try:
            resolve_address(scheduler)  # A client that is given a malformed address is slow to close.
            self._client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler} ({error}).") from error
        super().__init__(1)
        self._stack.enter_context(self._client)
        self._threads, self._cluster = _Here(self._local), _Cluster(self._client)

    @property
    def workers(self) -> int:
        """The threads that the cluster has now."""
        return sum(self._client.nthreads().values())

    def _free_worker(self, busy: list[Any], place: Place) -> Any:
        if place == "threads":
            return None if busy else self._threads
        return self._cluster if len(busy) < _IN_HAND * max(self.workers, 1) else None

    def _recover(self, worker: Any, failed: Future[Any], work: Any, item: Any, tick: Tick, lost: Any) -> Any:
        return lost(item, failed.exception()) if lost else failed.result()
