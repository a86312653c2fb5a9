"""A predictor's confidence, laid on the model that it is about: ipTM on its chains, and PAE and pLDDT on its atoms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import gemmi
import numpy as np

from qa_gui.arrays import Bools, Floats, Ints, Strings
from qa_gui.errors import InputError
from qa_gui.io.confidence_files import PAE_KEYS, content_errors, parse_document
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import read_whole
from qa_gui.io.origins import open_origin
from qa_gui.io.text import decode_text
from qa_gui.structure import CA, ResidueKind, Structure

_OVERALL_IPTM = ("protein_iptm", "iptm", "iptm_ptm")
"""The figures that stand for a pair of proteins, best first."""


@dataclass(frozen=True, eq=False)
class Tokens:
    """The T positions that a predictor gives a model: a whole residue each, or one heavy atom."""

    chain: Strings
    """(T,): the chain's name, as in `Structure.chain_names`."""
    residue: Ints
    """(T,): indices into `entry.structure.residues`."""
    atom: Ints
    """(T,): indices into `entry.structure.atoms`. A whole residue has its CA or C1'."""
    is_centre: Bools
    """(T,): whether it is the one token, at CA or C1', that stands for an amino acid or a nucleotide."""
    of_rows: Ints
    """(L,): the token of each of the model's rows."""

    def of_atoms(self, residues: Ints) -> Ints:
        """(A,): each atom's own token, or else its residue's, or -1. residues: (A,), that of each atom."""
        of_residues = np.full(residues[-1] + 1, -1)
        of_residues[self.residue] = np.arange(len(self.residue))
        tokens = of_residues[residues]
        tokens[self.atom] = np.arange(len(self.atom))
        return tokens


def protein_iptms(entry: Entry) -> Floats:
    """(chains, chains), symmetric: the ipTM of each two chains of `entry.model`, which are the target's once placed.

    A pair that is not in `entry.pair_iptm` has the figure for the whole model: `protein_iptm`, or else `iptm`, or else
    `iptm_ptm`. NaN where there is none, on the diagonal, and for a chain that the model lacks.
    """
    names = entry.model.chain_names
    overall = next((entry.figures[name] for name in _OVERALL_IPTM if name in entry.figures), np.nan)
    values = np.array([[entry.pair_iptm.get(first, {}).get(second, overall) for second in names] for first in names])
    present = np.isin(np.arange(len(names)), entry.model.chain)
    return np.where(np.outer(present, present) & ~np.eye(len(names), dtype=bool), values, np.nan)


def name_pairs(entry: Entry, pairs: Mapping[tuple[str, str], float]) -> dict[str, dict[str, float]]:
    """`Entry.pair_iptm` from `Summary.pairs`. Raises `InputError` if they are not about this model's chains.

    Of a pair's two directions the higher counts, as ipTM is that of the best residue to align on.
    """
    labels = {label for pair in pairs for label in pair}
    name_of = {label: label for label in labels}
    choices = list(_chain_lists(entry))
    if all(label.isdecimal() for label in labels):
        chains = next((each for each in choices if len(each) == len(labels)), [])
        name_of = dict(zip(sorted(labels, key=int), chains, strict=False))
    if not all(name_of.get(label) in choices[0] for label in labels):
        raise InputError(f"its ipTM for each pair is not used, as its {len(labels)} chains are not the model's")
    named: dict[str, dict[str, float]] = {}
    for (first, second), value in pairs.items():
        if first != second and 0 <= value <= 1:
            own, other = (named.setdefault(name_of[label], {}) for label in (first, second))
            own[name_of[second]] = other[name_of[first]] = max(value, own.get(name_of[second], 0))
    return named


def load_whole_pae(entry: Entry) -> tuple[Floats, Tokens] | None:
    """(T, T) float32, Å: the error expected at the column's token with the model aligned on the row's; and the tokens.

    None if the predictor left no such file. Raises `InputError` if it has gone, is damaged, holds no PAE or is another
    model's.
    """
    return _load(entry, entry.pae_origin, PAE_KEYS, "PAE", dimensions=2) if entry.pae_origin else None


def load_pae(entry: Entry) -> Floats | None:
    """(L, L): the part of `load_whole_pae` that is about the model's rows."""
    if (whole := load_whole_pae(entry)) is None:
        return None
    errors, tokens = whole
    return errors[np.ix_(tokens.of_rows, tokens.of_rows)]


def load_readable_pae(entry: Entry) -> Floats | None:
    """As `load_pae`, for work that can do without: None also if the file has moved or is damaged."""
    try:
        return load_pae(entry)
    except InputError:
        return None


def with_plddt(entry: Entry, origin: Origin) -> Entry:
    """With a file of one value a token as its B column, that of its partners included."""
    values, tokens = _load(entry, origin, ("plddt",), "pLDDT", dimensions=1)
    extras = entry.extras
    if extras is not None and extras.has_partners:
        extras = replace(extras, b=np.append(values, np.float32(0))[tokens.of_atoms(extras.atoms["residue"])])
    return replace(entry, model=replace(entry.model, b_column=values[tokens.of_rows]), extras=extras)


def _chain_lists(entry: Entry) -> Iterator[list[str]]:
    """The names of the file's chains in its order, and then the same less those that may have been added to it."""
    if entry.extras is None:
        model = entry.model
        yield [model.chain_names[chain] for chain in dict.fromkeys(model.chain[model.file_index.argsort()].tolist())]
        return
    residues = entry.extras.residues
    for last_kind in (ResidueKind.WATER, ResidueKind.ION, ResidueKind.NUCLEIC):
        yield list(dict.fromkeys(entry.extras.chain_names[residues["chain"][residues["kind"] <= last_kind]].tolist()))


def _load(entry: Entry, origin: Origin, keys: tuple[str, ...], title: str, dimensions: int) -> tuple[Floats, Tokens]:
    try:
        with open_origin(origin) as file, content_errors():
            document = parse_document(read_whole(file), keys)
            if (found := next((document[key] for key in keys if document.get(key) is not None), None)) is None:
                raise InputError(f"it holds no {title}")
            values = np.squeeze(np.asarray(found, np.float32))
            if values.shape != (len(values),) * dimensions or not values.size or not np.isfinite(values).all():
                raise ValueError(f"its {title} is not of the right shape, or not all numbers")
            return values, _tokens(entry.structure, len(values), document.get("token_chain_ids"))
    except InputError as error:
        raise InputError(f"{entry.name}: {origin.member or origin.path}: {error}") from error


def _tokens(structure: Structure, count: int, stated_chains: Any) -> Tokens:
    """By the first way of counting that gives `count`. stated_chains: each token's, where the predictor lists them."""
    residue, heavy = structure.atoms["residue"], structure.is_heavy
    in_polymer = structure.atom_kind <= ResidueKind.NUCLEIC
    is_centre = _centres(structure)
    choices = (np.where(whole[residue], is_centre, heavy) for whole in _whole_residues(structure))
    chosen = next((each for each in (*choices, is_centre & in_polymer) if np.count_nonzero(each) == count), None)
    if chosen is None:
        raise InputError(f"it has {count} positions, which do not fit the model")
    atom = np.flatnonzero(chosen)
    chain = structure.chain_names[structure.residues["chain"][residue[atom]]]
    if isinstance(stated_chains, list) and sorted(stated := list(map(str, stated_chains))) == sorted(chain.tolist()):
        order = np.empty(count, int)
        order[np.argsort(stated, kind="stable")] = np.argsort(chain, kind="stable")
        atom, chain = atom[order], chain[order]
    rows = np.where(is_centre[atom], structure.atom_row[atom], -1)
    of_rows = np.argsort(rows)[np.count_nonzero(rows < 0) :]
    return Tokens(chain, residue[atom], atom, (is_centre & in_polymer)[atom], of_rows)


def _centres(structure: Structure) -> Bools:
    """(A,): one atom of each residue, which is its CA or C1' if it has one."""
    atoms = structure.atoms
    merit = 2 * (atoms["slot"] == CA) + (atoms["name"] == b"C1'") + structure.is_heavy
    order = np.lexsort((-merit, atoms["residue"]))
    is_centre = np.zeros(len(atoms), bool)
    is_centre[order[np.flatnonzero(np.diff(atoms["residue"], prepend=-1))]] = True
    return is_centre


def _whole_residues(structure: Structure) -> Iterator[Bools]:
    """(R,) for each way of counting: the residues that are one token. Any other has one for each heavy atom."""
    residues = structure.residues
    names, name_of = np.unique(residues["name"], return_inverse=True)
    is_alone = np.bincount(residues["chain"])[residues["chain"]] == 1
    in_polymer = (residues["kind"] <= ResidueKind.NUCLEIC) & ~is_alone
    standard = in_polymer & np.array([_is_standard(name) for name in names.tolist()])[name_of]
    yield standard  # AlphaFold 3, and most that follow it
    yield in_polymer  # Boltz-2, where a modified residue stays whole
    yield standard & ~residues["hetero"]  # a peptide that was given as a ligand
    linked = structure.atoms["residue"][structure.bonds["atoms"][structure.bonds["kind"] == b"covale"]]
    bears_ligand = np.isin(np.arange(len(residues)), linked[~in_polymer[linked].all(axis=1)])
    yield standard & ~bears_ligand  # RoseTTAFold 3 and OpenFold3


def _is_standard(name: bytes) -> bool:
    known = gemmi.find_tabulated_residue(decode_text(name))
    return known is not None and known.is_standard()
