"""What one of the processes of `processes.py` runs: `python -m qa_gui.pipeline.child RELEASE`."""

import pickle
import sys
from typing import IO, Any

from qa_gui.pipeline.release import fingerprint


def send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve(release: str) -> None:
    """Answers each bundle of items with a list of their results, which is empty if the work failed.

    The process ends with its parent, and at once if DecoyLens has been upgraded since the parent started.
    """
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    work: Any = None
    while release == fingerprint():
        new_work, bundle = pickle.load(requests)
        work = new_work or work
        try:
            answer = list(map(work, bundle))
        except Exception:  # The parent tries it again, and reports what it meets.
            answer = []
        send(answer, answers)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
