"""Progress and messages on the terminal. They go to standard error, which leaves standard output to results."""

import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qa_gui.pipeline import Assessment

_PROBLEMS_SHOWN = 10
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 10.0


def one_line(text: str) -> str:
    """Text from files made safe for a terminal: control characters are shown as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str) -> None:
    """Print a line in the place of any progress line."""
    print("\r\033[K" * sys.stderr.isatty() + one_line(text), file=sys.stderr)


def report_problems(groups: "Sequence[Assessment]") -> None:
    """The first few problems and notes, with the models that are not ranked first."""
    problems = sorted((problem for group in groups for problem in group.problems), key=lambda problem: problem.ranked)
    lines = [f"{'Note on' if p.ranked else 'Not ranked:'} {p.name}: {p.cause}" for p in problems]
    for kind, texts in (("problems", lines), ("notes", groups[0].notes)):
        for text in texts[:_PROBLEMS_SHOWN]:
            say(text)
        if len(texts) > _PROBLEMS_SHOWN:
            say(f"... and {len(texts) - _PROBLEMS_SHOWN:,} more {kind}. `decoylens rank` lists all in run.json.")


def report_leftovers(names: Sequence[str]) -> None:
    if names:
        say(f"Left from an earlier run, and not updated: {', '.join(names[:3])}{' and more' * (len(names) > 3)}.")


class TerminalProgress:
    """A `Progress`: one line redrawn in place on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown = 0.0 if self._live else time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._shown < (_REDRAW_SECONDS if self._live else _LOG_SECONDS):
            return
        self._shown = time.monotonic()
        line = one_line(stage) + (f": {done:,} of {total:,}" if total else "")
        print(f"\r\033[K{line}" if self._live else line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "TerminalProgress":
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
