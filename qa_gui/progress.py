"""How long work reports on itself and is stopped, and how long it has left."""

import time
from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage in plain words, steps done, steps in all). It stops the work by raising `Cancelled`."""

_STEPS = 10**6
_SAMPLE_SECONDS = 1.0
_FEWEST_SAMPLES = 4


def silent(stage: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing and never cancels."""


def within(progress: Progress, place: str) -> Progress:
    """A `Progress` that says which part of a larger task is in hand."""
    return lambda stage, done, total: progress(f"{place}: {stage}", done, total)


def part(progress: Progress, start: float, stop: float) -> Progress:
    """A `Progress` for the work that takes a larger task from one share of its way to another. It never goes back."""
    reached = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal reached
        reached = max(reached, min(done / total, 1) if total else 0)
        progress(stage, round(_STEPS * (start + (stop - start) * reached)), _STEPS)

    return report


class Pace:
    """Puts reports into words, with the time that is left at the pace of the latest two thirds of the work so far."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._samples: list[tuple[float, float]] = []

    def describe(self, stage: str, done: int, total: int) -> str:
        """As in "Scoring models: 34%, about 2 min left"."""
        if total <= 1:
            return f"{stage}…"
        now, share, samples = self._clock(), done / total, self._samples
        if samples and share < samples[-1][1]:
            samples.clear()
        if not samples or now >= samples[-1][0] + _SAMPLE_SECONDS:
            samples.append((now, share))
        then, before = samples[len(samples) // 3]
        if len(samples) < _FEWEST_SAMPLES or share <= before:
            return f"{stage}: {int(100 * share)}%"
        return f"{stage}: {int(100 * share)}%, {_duration((1 - share) * (now - then) / (share - before))} left"


def _duration(seconds: float) -> str:
    if seconds < 8:
        return "a few seconds"
    if seconds < 55:
        return f"about {round(seconds, -1):.0f} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
