"""Running one job for each model on a pool of threads, with progress and a prompt stop."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import takewhile
from threading import Event
from typing import Any

from threadpoolctl import ThreadpoolController

from qa_gui.progress import Progress

_TICK = 0.1
"""Seconds between reports, and so the longest that a request to stop goes unheard."""
_DRAWING_SECONDS = 0.25

_resume_at = 0.0


def hold_back() -> None:
    """Have the threads of `on_threads` start nothing new for a moment, as a window needs the processors to draw."""
    global _resume_at
    _resume_at = time.monotonic() + _DRAWING_SECONDS


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """On leaving, work that has not begun is dropped, and nothing waits for the work in hand."""
    executor = ThreadPoolExecutor(threads, thread_name_prefix="decoylens")
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def blas_threads(most: int) -> AbstractContextManager[Any]:
    """Let matrix products use up to this many threads, and never more than the user's environment or idle processors.

    BLAS threads spin while they wait for one another, which on a busy machine makes them many times slower than one.
    """
    idle = round((os.cpu_count() or 1) - os.getloadavg()[0]) if hasattr(os, "getloadavg") else most
    libraries = ThreadpoolController().select(user_api="blas")
    return libraries.limit(limits=max(1, min(most, idle, *(library["num_threads"] for library in libraries.info()))))


def await_all(futures: list[Future[Any]], tick: Callable[[], None]) -> None:
    """Wait for the futures. `tick` is called meanwhile on this thread, and stops the wait by raising."""
    tick()
    while wait(futures, _TICK).not_done:
        tick()


def for_each(threads: int, progress: Progress, stage: str, count: int, work: Callable[[int], None]) -> None:
    """Call `work` on 0 to count - 1. `progress` is only ever called on this thread."""
    on_threads(threads, progress, stage, count, partial(map, work))


def on_threads(
    threads: int, progress: Progress, stage: str, count: int, steps: Callable[[Iterator[int]], Iterator[None]]
) -> None:
    """Each thread runs through `steps`, which draws on the indices that they share and yields as each is done."""
    indices = iter(range(count))
    stop = Event()
    done = [0] * min(threads, count)

    def may_start(index: int) -> bool:
        return not stop.wait(max(_resume_at - time.monotonic(), 0))

    def serve(worker: int) -> None:
        try:
            for _ in steps(takewhile(may_start, indices)):
                done[worker] += 1
                if stop.is_set():
                    return
        except BaseException:
            stop.set()
            raise

    # The threads share out the processors, so a matrix product must not start threads of its own.
    with blas_threads(1), thread_pool(threads) as executor:
        futures = [executor.submit(serve, worker) for worker in range(len(done))]
        try:
            await_all(futures, lambda: progress(stage, sum(done), count))
        finally:
            stop.set()
    for future in futures:
        future.result()
    progress(stage, count, count)


def within(progress: Progress, place: str) -> Progress:
    """A `Progress` that says which part of a larger task is in hand."""
    return lambda stage, done, total: progress(f"{place}: {stage}", done, total)
