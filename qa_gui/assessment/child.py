"""What one of the processes of `processes.py` runs: `python -m qa_gui.assessment.child RELEASE [SCORE...]`."""

import pickle
import sys
from typing import Any

from qa_gui.assessment.plan import make_plan
from qa_gui.assessment.processes import send
from qa_gui.assessment.release import fingerprint
from qa_gui.assessment.warm_up import warming_up
from qa_gui.progress import silent


def _serve(release: str, *scores: str) -> None:
    """Any error ends the process, as does its parent's end. So does an upgrade since the parent started."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    if release != fingerprint():
        return
    # The kernels load while the parent reads the files.
    with warming_up(make_plan(scores or None)) as wait:
        wait(silent)
    work: Any = None
    while True:
        new_work, item = pickle.load(requests)
        work = new_work or work
        send(work(item), answers)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
