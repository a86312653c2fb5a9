"""Reading the native, and placing it on a target."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import Entry, read_each_entry
from qa_gui.matching.placement import apply_placement, locate
from qa_gui.problems import Problem
from qa_gui.structure import Model, Structure, Target, close_pairs, join_structures, partner_residues

_OVERLAP = 2.5
"""Å. The CA atoms of two molecules never come this close."""
_MOST_OVERLAPPING = 0.1
"""The share of a copy's residues that may lie on earlier ones, as a peptide across a symmetry axis does."""
_MOST_RESIDUES = 20_000


def read_assembly(path: Path) -> Model:
    """The protein of a file's first model, and of any more that lie beside it."""
    return reduce(_joined, (copy.model for copy in _read_copies(path)))


def read_native_partners(path: Path) -> Structure:
    """The ligands, ions and nucleic acids that go with `read_assembly`."""
    whole = join_structures([copy.structure for copy in _read_copies(path)])
    return whole.take(partner_residues(whole.residues)[whole.atoms["residue"]])


def read_native(path: Path, target: Target) -> Model:
    """Placed on the target without its tags and extra chains."""
    if native := place_native(read_assembly(path), target):
        return native
    raise not_the_target(path)


def place_native(native: Model, target: Target) -> Model | None:
    """None if it is another protein's."""
    placement = locate(native, target)
    return apply_placement(native, target, placement) if placement.placed else None


def not_the_target(native: Path) -> InputError:
    return InputError(f"{native}: the native's sequence is not that of the models")


def copies_of_native(entries: Sequence[Entry], native: Model | None) -> list[Problem]:
    """A warning for each entry that has the native's atoms, in whatever order of chains.

    Different poses that were docked into the native's own protein get none.
    """
    if native is None:
        return []
    atoms, furthest = np.sort(native.xyz, axis=None), native.ca.max()
    same = [
        entry
        for entry in entries
        if entry.model.ca.max() == furthest and np.array_equal(np.sort(entry.model.xyz, axis=None), atoms)
    ]
    if len({entry.extras.partner_xyz.tobytes() for entry in same if entry.extras and entry.extras.has_partners}) > 1:
        return []
    return [Problem("same_as_native", e.name, "it has the same coordinates as the native", ranked=True) for e in same]


def _read_copies(path: Path) -> list[Entry]:
    """An assembly file gives each copy a MODEL of its own.

    Models that lie on one another, as in an NMR ensemble, are alternatives, and only the first counts.
    """
    entries = read_each_entry(path)
    copies = [next(entries)]
    for copy in entries:
        earlier, added = np.concatenate([each.model.ca for each in copies]), copy.model.ca
        first, second = close_pairs(np.concatenate([earlier, added]), _OVERLAP)
        across = (first < len(earlier)) != (second < len(earlier))
        overlapping = len(np.unique(np.maximum(first, second)[across]))
        if overlapping > _MOST_OVERLAPPING * len(added) or len(earlier) + len(added) > _MOST_RESIDUES:
            break
        copies.append(copy)
    return copies


def _joined(model: Model, copy: Model) -> Model:
    copy = replace(
        copy,
        chain=copy.chain + np.int16(len(model.chain_names)),
        position=copy.position + np.int32(len(model)),
        file_index=copy.file_index + model.file_index.max() + 1,
    )
    names = [field.name for field in fields(Model) if isinstance(getattr(model, field.name), np.ndarray)]
    arrays = {name: np.concatenate([getattr(model, name), getattr(copy, name)]) for name in names}
    return Model(**arrays, chain_names=model.chain_names + copy.chain_names, unusual=())
