"""Child processes that measure models for a large pool's threads.

Two thirds of a model's time is spent outside the kernels, where threads take turns at the interpreter. A thread that
hands its models to a process of its own runs beside the others in full. Unlike `multiprocessing`, these processes
neither fork a window nor import the user's script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any

from qa_gui.assessment.release import fingerprint
from qa_gui.assessment.settings import Settings
from qa_gui.assessment.table import Measurement
from qa_gui.structure.model import Model

Measuring = Callable[[Model], list[Measurement]]

RESIDUES_A_PROCESS = 30_000
"""About four seconds of work, which repays the second that a process takes to start."""
_MOST_BY_DEFAULT = 2
"""Each takes memory of its own, so there are more only if `jobs` asks for them."""


@contextmanager
def shared_out(measurer: Measuring, residues: int, settings: Settings) -> Iterator[Measuring]:
    """The measurer, which must pickle, for `settings.threads` threads to call on this many residues in all."""
    count = min(settings.threads - 1, residues // RESIDUES_A_PROCESS, settings.jobs or _MOST_BY_DEFAULT)
    idle: SimpleQueue[Measuring] = SimpleQueue()

    def measure(model: Model) -> list[Measurement]:
        taken = idle.get()
        try:
            return taken(model)
        finally:
            idle.put(taken)

    with ExitStack() as children:
        with suppress(OSError):
            for _ in range(count):
                idle.put(children.enter_context(_child(measurer)))
        while idle.qsize() < settings.threads:
            idle.put(measurer)
        yield measure


@contextmanager
def _child(measurer: Measuring) -> Iterator[Measuring]:
    """A model that the process cannot measure, for whatever reason, is measured here, where any error is reported."""
    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, fingerprint()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert process.stdin and process.stdout
    requests, answers, unsent = process.stdin, process.stdout, [measurer]

    def measure(model: Model) -> list[Measurement]:
        try:
            if unsent:
                _send(unsent.pop(), requests)
            _send(model, requests)
            return pickle.load(answers)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return measurer(model)

    try:
        yield measure
    finally:
        process.kill()
        process.wait()
        answers.close()
        with suppress(OSError):
            requests.close()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve(release: str) -> None:
    """Any error ends the process, as does its parent's end. So does an upgrade since the parent started."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    if release == fingerprint():
        measurer = pickle.load(requests)
        while True:
            _send(measurer(pickle.load(requests)), answers)


if __name__ == "__main__":
    _serve(sys.argv[1])
