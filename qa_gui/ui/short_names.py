"""Shortening a model's name so that it keeps the words that tell it from the others in its pool."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

_WORD = re.compile(r"[\W_]*[^\W_]+|[\W_]+")
"""With the marks that come before it."""
_MARKS = "_-./#+ "
_SAMPLED = 50
_LAST_LETTER = chr(0x10FFFF)


class ShortNames:
    def __init__(self, names: Iterable[str] = ()) -> None:
        """The names are read only once one does not fit, since sorting a large pool's would hold up the window."""
        self._unread = names
        self._versions: dict[str, list[str]] = {}

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._unread)

    @cached_property
    def _common(self) -> set[str]:
        sample = self._names[:: max(1, len(self._names) // _SAMPLED)] + self._names[-1:]
        return set.intersection(*(set(_WORD.findall(name)) for name in sample)) if sample else set()

    def fitted(self, name: str, metrics: QFontMetrics, width: int) -> str:
        """The fullest version of the name that is no wider than this, in pixels."""
        if metrics.horizontalAdvance(name) <= width:
            return name
        if name not in self._versions:
            self._versions[name] = list(self.versions(name))
        versions = self._versions[name]
        fitting = (text for text in versions if metrics.horizontalAdvance(text) <= width)
        return next(fitting, None) or metrics.elidedText(versions[-1], Qt.TextElideMode.ElideMiddle, width)

    def versions(self, name: str) -> Iterator[str]:
        """Ever shorter. First go the folders and words that all names have, then those that it is unique without."""
        words = _WORD.findall(name)
        counts = [len(self._names), *(self._count_starting(start, name) for start in accumulate(words))]
        needed = {place for place in range(len(words)) if counts[place + 1] < counts[place]}
        if not needed:
            yield name
            return
        varying = {place for place, word in enumerate(words) if word not in self._common} - needed
        # One relaxed model among unrelaxed ones is unique without its number, but is known by it.
        needed.update([place for place in sorted(needed | varying) if words[place][-1].isdigit()][:1])
        varying -= needed
        starts = [place for place, word in enumerate(words) if "/" in word and place <= min(needed | varying)]
        yield from (_joined(words, set(range(start, len(words)))) for start in starts)
        yield _joined(words, _with_labels(words, needed | varying))
        for place in sorted(varying, reverse=True):
            varying.remove(place)
            yield _joined(words, _with_labels(words, needed | varying))
        yield _joined(words, needed)

    def _count_starting(self, start: str, name: str) -> int:
        """The names that begin with these whole words: `model_10` does not begin with `model_1`."""
        if start == name:
            return 1
        start += name[len(start)]
        return bisect_left(self._names, start + _LAST_LETTER) - bisect_left(self._names, start)


def _with_labels(words: list[str], places: set[int]) -> set[int]:
    """A number makes sense only with the word before it, as in `seed_4`."""
    numbers = [place for place in places if place and words[place].strip(_MARKS).isdigit()]
    return places | {place - 1 for place in numbers if words[place - 1].strip(_MARKS).isalpha()}


def _joined(words: list[str], kept: set[int]) -> str:
    stretches = groupby(range(len(words)), kept.__contains__)
    parts = ["".join(words[place] for place in places).lstrip(_MARKS) if stays else "…" for stays, places in stretches]
    return "".join(parts)
