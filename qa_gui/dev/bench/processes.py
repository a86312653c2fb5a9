"""Running a program to its end, and what that cost."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from qa_gui.errors import InputError

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
"""Bytes."""


@dataclass(frozen=True)
class Cost:
    cpu: float
    """Seconds on all processors, with those of its child processes."""
    wall: float
    """Seconds."""
    memory: float
    """GB: the peak of its largest process."""
    output: str


def cost_of(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> Cost:
    """Raises `InputError` if the program fails. `environment` is added to ours."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start, whole = time.perf_counter(), {**os.environ, **(environment or {})}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=whole) as process:
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except BaseException:
                process.kill()
                raise
        wall = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{Path(command[0]).name} failed: {last_line or 'it gave no reason'}")
        cpu, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_UNIT / 1e9
        return Cost(cpu, wall, memory, output.read().decode(errors="replace"))
