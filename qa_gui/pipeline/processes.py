"""Child processes that share the work of a large pool.

Half of a model's time is spent outside the kernels, where threads take turns at the interpreter, whereas a process
runs beside the others in full. Unlike `multiprocessing`, these neither fork a window nor import the user's script
again.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar

from qa_gui.pipeline.child import send
from qa_gui.pipeline.release import fingerprint
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.threads import on_threads
from qa_gui.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

RESIDUES_A_PROCESS = 30_000
"""About four seconds of work, which repays the second that a process takes to start."""
RESIDUES_A_BUNDLE = 400
"""About 30 ms of scoring."""
_MOST_BY_DEFAULT = 2
"""Each takes memory of its own, so there are more only if `jobs` asks for them."""
_IN_HAND = 2
"""The bundles that a child holds, so that it never waits for its parent."""
_PIPE_BYTES = 2**20
"""Room for a bundle. Only Linux takes notice."""
_MOST_AHEAD = 32
"""The bundles whose results may wait for an earlier one."""


class _Child:
    def __init__(self) -> None:
        one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", fingerprint()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
            env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._sender, self._receiver = (ThreadPoolExecutor(1, "decoylens child") for _ in range(2))
        self._work: object = None
        self._held: deque[Future[list[Any]]] = deque(maxlen=_IN_HAND)
        self.chore = self.give(_load, ["qa_gui.io.parsing"])
        """While it gets ready, it takes no items."""

    @property
    def has_room(self) -> bool:
        return self.chore.done() and (len(self._held) < _IN_HAND or self._held[0].done())

    def give(self, work: Callable[[Item], Result], bundle: list[Item]) -> Future[list[Result]]:
        """The answer is empty if the process could not do the work, for whatever reason."""
        self._sender.submit(self._send, (None if work is self._work else work, bundle))
        self._work = work
        self._held.append(self._receiver.submit(self._receive))
        return self._held[-1]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._sender.shutdown()
        self._receiver.shutdown()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()

    def _send(self, request: object) -> None:
        try:
            send(request, self._requests)
        except Exception:  # No answer will come, and only the end of the process stops the wait for it.
            self._process.kill()

    def _receive(self) -> list[Any]:
        try:
            return pickle.load(self._answers)
        except Exception:  # Later answers could be taken for the wrong items.
            self._process.kill()
            self._answers.close()
            return []


class Crew:
    """The child processes of one task, which serve each of its stages in turn."""

    def __init__(self, settings: Settings) -> None:
        self._threads = settings.threads
        self._most = min(settings.threads - 1, settings.jobs or _MOST_BY_DEFAULT)
        self._children: list[_Child] = []
        self._lock = Lock()

    def expect(self, residues: int) -> None:
        """Start the processes that this many residues in all repay. They get ready while the caller goes on."""
        try:
            while len(self._children) < min(self._most, residues // RESIDUES_A_PROCESS):
                self._children.append(_Child())
        except OSError:
            self._most = 0

    def prepare(self, chore: Callable[[Item], None], item: Item) -> None:
        """Have each process do this before it takes more items."""
        for child in self._children:
            child.chore = child.give(chore, [item])

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], load: Callable[[Item], float]
    ) -> Iterator[Result]:
        """As the builtin. Each bundle of items goes to a process that has room, or else is done here. All must pickle.

        load: an item's share of a bundle. Waking a process is costly, so a whole one should be about 30 ms of work.
        """
        waiting: deque[tuple[list[Item], Future[list[Result]] | list[Result]]] = deque()

        def first() -> list[Result]:
            bundle, answer = waiting.popleft()
            return (answer if isinstance(answer, list) else answer.result()) or list(map(work, bundle))

        for bundle in self._bundles(items, load):
            waiting.append((bundle, self._offer(work, bundle) or list(map(work, bundle))))
            while waiting and (isinstance(head := waiting[0][1], list) or head.done() or len(waiting) > _MOST_AHEAD):
                yield from first()
        while waiting:
            yield from first()

    def for_each(
        self,
        progress: Progress,
        stage: str,
        indices: Sequence[int],
        item: Callable[[int], Item],
        work: Callable[[Item], Result],
        keep: Callable[[int, Result], None],
        load: float,
    ) -> None:
        """Call `keep(i, work(item(i)))` for each index, on all the task's threads and processes."""

        def steps(places: Iterator[int]) -> Iterator[None]:
            taken: deque[int] = deque()

            def take(place: int) -> Item:
                taken.append(indices[place])
                return item(indices[place])

            for result in self.map(work, map(take, places), lambda _: load):
                keep(taken.popleft(), result)
                yield

        on_threads(self._threads - len(self._children), progress, stage, len(indices), steps)

    def close(self) -> None:
        with self._lock:
            children, self._children = self._children, []
        for child in children:
            child.close()

    def _bundles(self, items: Iterable[Item], load: Callable[[Item], float]) -> Iterator[list[Item]]:
        bundle, total = [], 0.0
        for item in items:
            bundle.append(item)
            if (total := total + load(item)) >= 1 or not self._children:
                yield bundle
                bundle, total = [], 0
        if bundle:
            yield bundle

    def _offer(self, work: Callable[[Item], Result], bundle: list[Item]) -> Future[list[Result]] | None:
        with self._lock:
            return next((child.give(work, bundle) for child in self._children if child.has_room), None)


_crew: ContextVar[Crew | None] = ContextVar("crew", default=None)


@contextmanager
def standing_by(settings: Settings, residues: int = 0) -> Iterator[Crew]:
    """A crew for this many residues in all. It is that of any enclosing call, and ends on leaving the outermost."""
    outer = _crew.get()
    token = _crew.set(crew := outer or Crew(settings))
    try:
        crew.expect(residues)
        yield crew
    finally:
        _crew.reset(token)
        if not outer:
            crew.close()


def _load(module: str) -> None:
    import_module(module)
