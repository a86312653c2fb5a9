"""Regions as users write them: "A:10-120", "A:5-20,40-60,B", or the interfaces "A/B" and "H+L/A"."""

import re

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.matching.numbering import Numbering

_RANGE = re.compile(r"(-?\d{1,9})([A-Za-z]?)(?:-(-?\d{1,9})([A-Za-z]?))?")


def check_region(text: str, numbering: Numbering) -> None:
    """Raise `InputError` unless the text is an interface or some residues of this pool."""
    if region_interface(text, numbering) is None:
        region_positions(text, numbering)


def region_interface(text: str, numbering: Numbering) -> tuple[list[int], list[int]] | None:
    """The chains on either side, in ascending order, if the text names an interface."""
    if "/" not in text:
        return None
    sides = sorted(_side(side, text, numbering) for side in text.split("/"))
    if len(sides) != 2 or set(sides[0]) & set(sides[1]):
        raise InputError(f"Region {text!r}: an interface is two different chains or groups, as in A/B or H+L/A.")
    return sides[0], sides[1]


def region_positions(text: str, numbering: Numbering) -> Ints:
    """(n,): the target's positions in a region, ascending. A range with no chain belongs to the chain before it."""
    chosen = np.zeros(len(numbering.chain), bool)
    chain = 0 if len(numbering.chain_names) == 1 else None
    for part in re.split(r"[,;\s]+", re.sub(r"\s*([:-])\s*", r"\1", re.sub("[–—−]", "-", text)).strip(",; ")):
        name, colon, span = part.partition(":")
        if not colon and name not in numbering.chain_names and _RANGE.fullmatch(name):
            name, span = "", name
        if name:
            chain = _chain(name, text, numbering)
        if chain is None or not (name or span):
            raise InputError(f"Region {text!r}: name the chain, as in {numbering.chain_names[0]}:10-120.")
        chosen[_span(span, chain, text, numbering)] = True
    return np.flatnonzero(chosen)


def describe_region(positions: Ints, numbering: Numbering) -> str:
    """The text that `region_positions` reads as these (n,) positions."""
    positions = np.unique(positions)
    cuts = np.flatnonzero((np.diff(positions) > 1) | (np.diff(numbering.chain[positions]) != 0)) + 1
    return ",".join(
        numbering.label(run[0]) + (f"-{numbering.number[run[-1]]}{numbering.insertion[run[-1]]}" * (len(run) > 1))
        for run in np.split(positions, cuts)
        if len(run)
    )


def _side(side: str, text: str, numbering: Numbering) -> list[int]:
    """Names may run together, as in HL, unless a chain's longer name could be meant."""
    known, names = {name.upper() for name in numbering.chain_names}, re.split(r"\s*[+,]\s*", side.strip())
    word = names[0].upper()
    if len(names) == 1 and word and set(word) <= known and not any(len(name) > 1 and name in word for name in known):
        names = list(names[0])
    return sorted({_chain(name, text, numbering) for name in names})


def _chain(name: str, text: str, numbering: Numbering) -> int:
    names = numbering.chain_names
    for spelling in (name, name.upper()):
        if spelling in names:
            return names.index(spelling)
    raise InputError(
        f"Region {text!r}: there is no chain {name!r}. The chains are {', '.join(names)}; "
        f"write a region as {names[0]}:10-120."
    )


def _span(span: str, chain: int, text: str, numbering: Numbering) -> Ints:
    positions = np.flatnonzero(numbering.chain == chain)
    if not span:
        return positions
    name = numbering.chain_names[chain]
    if not (match := _RANGE.fullmatch(span)):
        raise InputError(f"Region {text!r}: {span!r} is not a range of residues. Write it as {name}:10-120.")
    first = int(match[1]), match[2].upper()
    last = (int(match[3]), match[4].upper()) if match[3] else first
    labels = list(zip(numbering.number[positions].tolist(), numbering.insertion[positions].tolist(), strict=True))
    if first in labels and last in labels:
        # Insertion codes need not ascend, so the order of the chain decides.
        inside = positions[labels.index(first) : len(labels) - labels[::-1].index(last)]
    else:
        inside = positions[[first <= label <= last for label in labels]]
    if not len(inside):
        raise InputError(
            f"Region {text!r}: no residue lies in {span}. Chain {name} runs from {labels[0][0]} to {labels[-1][0]}."
        )
    return inside
