"""One set of chain names and residue numbers for a pool whose files may each have their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from qa_gui.arrays import Ints, Strings
from qa_gui.structure import Model, Target

_MOST_VOTERS = 200


@dataclass(frozen=True, eq=False)
class Numbering:
    chain_names: tuple[str, ...]
    """One for each chain of the target: distinct, and never empty."""
    chain: Ints
    """(N,)."""
    number: Ints
    """(N,)."""
    insertion: Strings
    """(N,)."""

    def label(self, position: int) -> str:
        """As in "A:52"."""
        return f"{self.chain_names[self.chain[position]]}:{self.number[position]}{self.insertion[position]}"


def pool_numbering(target: Target, models: Sequence[Model]) -> Numbering:
    """Chain by chain, the numbering of the fullest model among those that number it in the commonest way."""
    voters = models[:: max(1, len(models) // _MOST_VOTERS)]
    names: list[str] = []
    number = np.arange(len(target)) - target.starts[target.chain] + 1
    insertion = np.full(len(target), "", "U1")
    for chain in range(len(target.sequences)):
        parts = [part for model in voters if len(part := model.take(model.chain == chain))]
        name = ""
        if parts:
            styles = [(part.chain_names[chain], int(part.number[0] - part.position[0])) for part in parts]
            # The files may call identical chains either way round, so a name can be the commonest for two of them.
            unused = [style for style in styles if not style[0] or style[0] not in names]
            commonest = Counter(sorted(unused or styles)).most_common(1)[0][0]
            fullest = max((part for part, style in zip(parts, styles, strict=True) if style == commonest), key=len)
            name = commonest[0].strip()
            # A position that this model lacks counts on from the residue before it.
            positions = np.flatnonzero(target.chain == chain)
            before = np.maximum(np.searchsorted(fullest.position, positions, "right") - 1, 0)
            number[positions] = fullest.number[before] + positions - fullest.position[before]
            insertion[fullest.position] = fullest.insertion
        names.append("" if name in names else name)
    # Only now, so that a chain which no file names cannot take the name of one that the files do.
    for chain, name in enumerate(names):
        spare = (option for option in [*ascii_uppercase, f"chain{chain + 1}"] if option not in names)
        names[chain] = name or next(spare)
    return Numbering(tuple(names), target.chain, number, insertion)
