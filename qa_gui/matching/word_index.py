"""Finding the few sequences among thousands that are worth comparing with another, so that the cost stays linear."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, takewhile

from qa_gui.matching.alignment import WORD, ChainSequence, words

_MOST_FOUND = 4
_RAREST_WORDS = 40


class WordIndex:
    """Sets of chains, known by the order in which they were added. The longest should come first."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._holders: dict[str, list[int]] = {}

    def add(self, chains: Sequence[ChainSequence]) -> None:
        for word in _all_words(chains):
            self._holders.setdefault(word, []).append(len(self._texts))
        self._texts.append(_text(chains))

    def candidates(self, chains: Sequence[ChainSequence]) -> list[int]:
        """A few that hold all the segments of these chains, and a few that share most of their rarest words."""
        own = _all_words(chains)
        holders = sorted(filter(None, map(self._holders.get, own)), key=len)
        shared = Counter(index for each in holders[:_RAREST_WORDS] for index in each[:_MOST_FOUND])
        found = [index for index, _ in shared.most_common(_MOST_FOUND)]
        if holders and len(holders) == len(own):
            segments, length = [segment for chain in chains for segment in chain.segments], len(_text(chains))
            longer = takewhile(lambda index: len(self._texts[index]) > length, holders[0])
            whole = (index for index in longer if all(segment in self._texts[index] for segment in segments))
            found += islice(whole, _MOST_FOUND)
        return sorted(set(found))


def _text(chains: Sequence[ChainSequence]) -> str:
    return ":".join(chain.sequence for chain in chains)


def _all_words(chains: Sequence[ChainSequence]) -> list[str]:
    return list(dict.fromkeys(word for chain in chains for word in _unbroken_words(chain)))


@lru_cache(maxsize=16)
def _unbroken_words(chain: ChainSequence) -> list[str]:
    found = {word for segment in chain.segments for word in words(segment)}
    return sorted(word for word in found if len(word) == WORD and "X" not in word)
