"""Progress and messages on the terminal. They go to standard error, which leaves standard output to results."""

import shutil
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qa_gui.progress import Pace

if TYPE_CHECKING:
    from qa_gui.pipeline import Screen
    from qa_gui.scores import Column

_PROBLEMS_SHOWN = 10
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 10.0
_BAR_WIDTH = 16


def one_line(text: str) -> str:
    """Text from files made safe for a terminal: control characters are shown as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str) -> None:
    """Print a line in the place of any progress line."""
    print("\r\033[K" * sys.stderr.isatty() + one_line(text), file=sys.stderr)


def table_text(columns: "Mapping[Column, Iterable[Any]]") -> str:
    """Under their names. Text is not padded, so it should come last."""
    table = []
    for column, values in columns.items():
        cells = [column.name, *map(one_line, map(column.text, values))]
        table.append(cells if column.digits is None else [cell.rjust(max(map(len, cells))) for cell in cells])
    return "\n".join("  " + "  ".join(row) for row in zip(*table, strict=True))


def report_problems(groups: "Screen") -> None:
    """The first few problems and notes, with the models that are not ranked first."""
    troubled = (groups[at] for at in range(len(groups)) if len(groups) == 1 or groups.summaries[at].problems)
    problems = sorted((problem for group in troubled for problem in group.problems), key=lambda problem: problem.ranked)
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
    """A `Progress`: a bar redrawn in place on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._live = sys.stderr.isatty()
        self._shown = 0.0 if self._live else time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        text = self._pace.describe(stage, done, total)
        if time.monotonic() - self._shown < (_REDRAW_SECONDS if self._live else _LOG_SECONDS):
            return
        self._shown = time.monotonic()
        line = one_line(text)
        if self._live:
            filled = _BAR_WIDTH * done // (total or 1)
            line = f"[{'#' * filled:{_BAR_WIDTH}}] {line}"[: shutil.get_terminal_size().columns - 1]
        print(f"\r\033[K{line}" if self._live else line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "TerminalProgress":
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
