"""From the proteins and residue numbers that a list of restraints names to the target's positions."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints, Strings
from qa_gui.errors import InputError
from qa_gui.io import RestraintList
from qa_gui.matching import ChainSequence, Numbering, align
from qa_gui.structure import Target
from qa_gui.wording import format_count, join_words

LINK_LIMIT = 30.0
"""Å from CA to CA: the usual allowance for two lysines joined by DSS or BS3 (Merkley et al. 2014)."""
BINDING_LIMIT = 10.0
"""Å from a binding residue's CA to the nearest CA of its partner."""

_DATABASES = {"sp", "tr", "pdb", "ref", "gi"}
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Restraints:
    """K restraints on a target. Each is met if any one of its pairs of residues is close enough."""

    pairs: Ints
    """(P, 2) positions, restraint after restraint."""
    starts: Ints
    """(K,): the first pair of each."""
    limits: Floats
    """(K,), Å from CA to CA."""
    binding: Bools
    """(K,): whether it is a residue known to bind, and not a link."""

    def __len__(self) -> int:
        return len(self.starts)

    def measure(self, ca: Floats) -> tuple[Floats, Ints]:
        """For (N, 3) with NaN for no residue: each one's shortest distance, or NaN, and the index of that pair."""
        apart = ca[self.pairs[:, 0]] - ca[self.pairs[:, 1]]
        squares = np.nan_to_num(np.vecdot(apart, apart), nan=np.inf, posinf=np.inf)
        least = np.minimum.reduceat(squares, self.starts)
        closest = np.flatnonzero(squares == least[self._owners])
        return np.where(np.isinf(least), np.nan, np.sqrt(least)), closest[closest.searchsorted(self.starts)]

    @cached_property
    def _owners(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts, append=len(self.pairs)))


@dataclass(frozen=True, eq=False)
class Proteins:
    """The records of a FASTA file that a list of restraints names."""

    names: Strings
    """As the list has them."""
    sequences: Strings


def name_parts(name: str) -> set[str]:
    """What a protein may be called by: `sp|P08518|RPB2_YEAST` gives the whole, P08518, RPB2_YEAST and RPB2."""
    name = name.strip().upper()
    parts = {part for part in re.split(r"[|\s]+", name) if part.lower() not in _DATABASES}
    return {name, *parts, *(re.split("[_.]", part)[0] for part in parts)} - {""}


def parse_protein_chains(text: str | None, numbering: Numbering) -> dict[str, int]:
    """From "Rpb1=A,Rpb2=B"."""
    chains = {}
    for part in filter(None, map(str.strip, re.split("[,;]", text or ""))):
        name, _, chain = (each.strip() for each in part.rpartition("="))
        if not name or chain not in numbering.chain_names:
            names = numbering.chain_names
            raise InputError(f"Write {part!r} as PROTEIN={names[0]}. The chains are {', '.join(names)}.")
        chains[name.upper()] = numbering.chain_names.index(chain)
    return chains


class Placer:
    """Collects restraints, and the reasons why others do not fit the target."""

    def __init__(self, target: Target, numbering: Numbering, proteins: Proteins, named: Mapping[str, int]) -> None:
        self._target, self._numbering, self._named = target, numbering, named
        self._sequences = dict(zip(proteins.names.tolist(), proteins.sequences.tolist(), strict=True))
        labels = np.strings.add(numbering.number.astype(str), numbering.insertion).tolist()
        self._positions = {key: at for at, key in enumerate(zip(target.chain.tolist(), labels, strict=True))}
        self._found: dict[tuple[tuple[tuple[int, int], ...], bool], float] = {}
        self._unknown: Counter[str] = Counter()
        self._outside: list[str] = []
        self._impossible: list[str] = []

    def add_list(self, listed: RestraintList) -> None:
        if len(names := set(listed.ends[:, [0, 2]].ravel().tolist()) - {""}) <= 1:
            self._name_the_only_protein(names.pop() if names else "")
        for (name1, residue1, name2, residue2), limit in zip(listed.ends.tolist(), listed.limits.tolist(), strict=True):
            if not (firsts := self._end(name1, residue1)):
                continue
            if not residue2:
                if not name2 or (partners := self._chains(name2)):
                    self.add_binding(firsts, partners if name2 else None, limit)
                else:
                    self._unknown[name2] += 1
            elif seconds := self._end(name2, residue2):
                chains, known = self._target.chain, self._numbering.chain_names
                across = name1 != name2 and name1 in known and name2 in known
                pairs = [
                    (min(pair), max(pair))
                    for pair in product(firsts, seconds)
                    if (chains[pair[0]] != chains[pair[1]] if across else pair[0] != pair[1])
                ]
                self._add(pairs, LINK_LIMIT if np.isnan(limit) else limit, f"{name1}:{residue1}", binding=False)

    def add_binding(self, positions: Sequence[int], partners: Sequence[int] | None, limit: float = np.nan) -> None:
        """One residue, in any copy of its chain. It binds another protein, or another copy if there is none."""
        target, chains = self._target, self._target.chain
        copies = self._copies(int(chains[positions[0]]))
        offset = positions[0] - target.starts[chains[positions[0]]]
        positions = sorted({*positions, *(target.starts[copies] + offset).tolist()})
        others = partners or sorted(set(range(len(target.sequences))) - set(copies)) or copies
        pairs = [
            (position, other)
            for position in positions
            for other in np.flatnonzero(np.isin(chains, others) & (chains != chains[position])).tolist()
        ]
        self._add(pairs, BINDING_LIMIT if np.isnan(limit) else limit, self._numbering.label(positions[0]), binding=True)

    def restraints(self) -> Restraints | None:
        if not self._found:
            return None
        pairs, binding = zip(*self._found, strict=True)
        starts = np.cumsum([0, *map(len, pairs[:-1])])
        return Restraints(np.concatenate(pairs), starts, np.array(list(self._found.values())), np.array(binding))

    def left_out(self) -> list[str]:
        """A sentence for each reason."""
        reasons, names = [], self._numbering.chain_names
        if self._unknown:
            example = f"{next(iter(self._unknown)).split('|')[-1] or 'NAME'}={names[0]}"
            reasons.append(
                f"No chain matches {_some([name or 'a blank name' for name in self._unknown])} "
                f"({format_count(self._unknown.total(), 'restraint')}). The chains are {', '.join(sorted(names))}. "
                f"To match other names, give the search's FASTA as --proteins (in the window, drop it with the "
                f"list), or --protein-chains {example}."
            )
        if self._outside:
            reasons.append(
                f"The models have no residue {_some(self._outside)} ({format_count(len(self._outside), 'restraint')})."
            )
        if self._impossible:
            reasons.append(f"Those on {_some(self._impossible)} need another chain or copy, which the models lack.")
        return reasons

    def _add(self, pairs: Sequence[tuple[int, int]], limit: float, label: str, *, binding: bool) -> None:
        if pairs:
            key = tuple(sorted(set(pairs))), binding
            self._found[key] = min(limit, self._found.get(key, limit))
        else:
            self._impossible.append(label)

    def _name_the_only_protein(self, name: str) -> None:
        if len(set(self._target.sequences)) == 1 and name not in self._sequences:
            self._named = {name.upper(): 0, **self._named}

    def _end(self, names: str, residues: str) -> list[int]:
        """The positions that one end may be, in every copy of its chain."""
        proteins, numbers = [name.strip() for name in names.split(";")], residues.split(";")
        choices = zip(proteins, numbers, strict=True) if len(proteins) == len(numbers) else product(proteins, numbers)
        positions = sorted({position for name, number in choices for position in self._residue(name, number)})
        if not positions and any(map(self._chains, proteins)):
            self._outside.append(f"{names}:{residues}")
        elif not positions:
            self._unknown[names] += 1
        return positions

    def _residue(self, name: str, number: str) -> list[int]:
        """A number is the models' own, unless the protein is known by its sequence, in which it then counts."""
        starts = self._target.starts.tolist()
        if not self._is_chain(name) and name in self._sequences:
            places = {chain: self._numbers_in(name, chain) for chain in self._chains(name)}
            at = int(number) - 1 if number.isdecimal() and int(number) else -2
            return [starts[chain] + int(row) for chain, own in places.items() for row in np.flatnonzero(own == at)]
        chains = self._chains(name)
        found = (
            self._positions[chain, number] - starts[chain] for chain in chains if (chain, number) in self._positions
        )
        offset = next(found, None)
        return [] if offset is None else [starts[chain] + offset for chain in chains]

    def _is_chain(self, name: str) -> bool:
        return name in self._numbering.chain_names

    def _chains(self, name: str) -> list[int]:
        """The one that is named comes first, and then its copies."""
        names = self._numbering.chain_names
        if self._is_chain(name):
            return self._copies(names.index(name))
        if name in self._sequences:
            whole = self._sequences[name]
            return [
                chain
                for chain, own in enumerate(self._target.sequences)
                if align(ChainSequence(own), whole).is_same_protein(min(len(own), len(whole)))
            ]
        if given := sorted((name_parts(name) or {""}) & self._named.keys()):
            return self._copies(self._named[given[0]])
        return self._copies(names.index(name.upper())) if name.upper() in names else []

    def _numbers_in(self, name: str, chain: int) -> Ints:
        return align(ChainSequence(self._target.sequences[chain]), self._sequences[name]).columns

    def _copies(self, chain: int) -> list[int]:
        sequences = self._target.sequences
        return [chain, *(other for other, own in enumerate(sequences) if own == sequences[chain] and other != chain)]


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return join_words([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else names)
