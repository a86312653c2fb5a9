"""Child processes that do the work of a large pool's threads.

Half of a model's time is spent outside the kernels, where threads take turns at the interpreter. A thread that hands
its models to a process of its own runs beside the others in full. Unlike `multiprocessing`, these processes neither
fork a window nor import the user's script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from qa_gui.assessment.release import fingerprint
from qa_gui.assessment.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")

RESIDUES_A_PROCESS = 30_000
"""About four seconds of work, which repays the second that a process takes to start."""
_MOST_BY_DEFAULT = 2
"""Each takes memory of its own, so there are more only if `jobs` asks for them."""


class _Child:
    def __init__(self, settings: Settings) -> None:
        one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", fingerprint(), *(settings.scores or ())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._work: object = None

    def call(self, work: Callable[[Item], Result], item: Item) -> Result:
        """What the process cannot do, for whatever reason, is done here, where any error is reported."""
        try:
            send((None if work is self._work else work, item), self._requests)
            self._work = work
            return pickle.load(self._answers)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return work(item)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()


class Crew:
    """The child processes of one task, which serve each of its stages in turn."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._most = min(settings.threads - 1, settings.jobs or _MOST_BY_DEFAULT)
        self.children: list[_Child] = []

    def expect(self, residues: int) -> None:
        """Start the processes that this many residues in all repay. They get ready while the caller goes on."""
        try:
            while len(self.children) < min(self._most, residues // RESIDUES_A_PROCESS):
                self.children.append(_Child(self._settings))
        except OSError:
            self._most = 0


_crew: ContextVar[Crew | None] = ContextVar("crew", default=None)


@contextmanager
def standing_by(settings: Settings) -> Iterator[Crew]:
    """The crew that each `shared_out` inside uses. Its processes end on leaving the outermost."""
    if crew := _crew.get():
        yield crew
        return
    token = _crew.set(crew := Crew(settings))
    try:
        yield crew
    finally:
        _crew.reset(token)
        for child in crew.children:
            child.close()


@contextmanager
def shared_out(work: Callable[[Item], Result], residues: int, settings: Settings) -> Iterator[Callable[[Item], Result]]:
    """The work, which must pickle, for `settings.threads` threads to call on this many residues in all."""
    idle: SimpleQueue[Callable[[Item], Result]] = SimpleQueue()

    def call(item: Item) -> Result:
        taken = idle.get()
        try:
            return taken(item)
        finally:
            idle.put(taken)

    with standing_by(settings) as crew:
        crew.expect(residues)
        for child in crew.children:
            idle.put(partial(child.call, work))
        while idle.qsize() < settings.threads:
            idle.put(work)
        yield call


def send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
