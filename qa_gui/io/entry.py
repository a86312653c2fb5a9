"""One model as it was read, with all that its files say about it."""

# An origin holds strings, on which os.path is far quicker than pathlib.
# ruff: noqa: PTH118, PTH119, PTH120

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.structure import BKind, Extras, Model, Structure, b_as_plddt, describe_b_column, join_extras

GRAFT, REFINEMENT = "DecoyLens graft", "DecoyLens refinement"
"""The sources of a model that was made of others in its pool."""
EXPERIMENT = "Experiment"
"""The source of a structure whose file says that it was measured, or is called the native."""
_MODEL_LABELS = ("present", "types", "chain", "position", "number", "insertion", "file_index")
_EXTRAS_LABELS = ("chain_names", "residues", "atoms", "occupancy")


@dataclass(frozen=True, slots=True)
class Origin:
    """Where something was read."""

    path: str
    """An absolute path on disk."""
    member: str = ""
    """The path inside it, if it is an archive."""
    block: int = 0
    """Which of the file's models, from 0."""

    @property
    def name(self) -> str:
        """The file's own, without its folders."""
        return posixpath.basename(self.member) if self.member else os.path.basename(self.path)

    @property
    def folder(self) -> "Origin":
        if self.member:
            return Origin(self.path, posixpath.dirname(self.member))
        return Origin(os.path.dirname(self.path))

    def beside(self, name: str) -> "Origin":
        """The file of this name in the same folder."""
        if self.member:
            return Origin(self.path, posixpath.join(posixpath.dirname(self.member), name))
        return Origin(os.path.join(os.path.dirname(self.path), name))


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """One row of a pool."""

    name: str
    """Unique in the pool: the path relative to it, with `#3` for the third model of a file of several."""
    model: Model
    """Placed on the pool's target."""
    origin: Origin | None = None
    """None for a model that was made here."""
    b_kind: BKind = "ignore"
    """What the B column holds."""
    source: str = ""
    """The predictor, where its files show it."""
    job: str = ""
    """The same for the models of one run of a predictor, where its files show that."""
    casp_target: str = ""
    """The CASP target that its file names, such as T0865."""
    copy_of: str = ""
    """The name of an earlier entry with the same coordinates."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """The predictor's own figures for the whole model, among `ptm`, `iptm` and `protein_iptm`. Where 0.8 ipTM + 0.2 pTM
    is all that it gives, that is `iptm_ptm`."""
    pair_iptm: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Its ipTM for each two chains of any kind, where it gives that: `pair_iptm["A"]["B"]`, the same either way round.
    The names are those of `structure` and `model`. See `protein_iptms`."""
    columns: Mapping[str, float | str] = field(default_factory=dict)
    """The user's own scores."""
    from_tables: tuple[str, ...] = ()
    """Those of `columns` that a table of the user's gave, and not the model's own files."""
    pae_origin: Origin | None = None
    """The file that `load_whole_pae` and `load_pae` read."""
    extras: Extras | None = None
    """All that the file holds beyond `model`, such as ligands and hydrogens; None if there is nothing."""

    parent: str = ""
    """For a model that was made here, the name of the one that it was made from."""
    expected_gain: float = 0.0
    """What it is credited with over its parent, in lDDT-CA."""

    @property
    def is_made(self) -> bool:
        """Whether DecoyLens made it of other models."""
        return self.source in (GRAFT, REFINEMENT)

    @property
    def structure(self) -> Structure:
        """Every atom of its file, with the rows and slots that they have in `model`. It is put together on each use."""
        return join_extras(self.model, self.extras)

    @property
    def plddt(self) -> Floats | None:
        """(L,) float32, 0 to 1: the predictor's confidence, whichever way the B column states it."""
        return b_as_plddt(self.model.b_column, self.b_kind)

    @property
    def b_reading(self) -> str:
        """One sentence on how the B column is read."""
        return describe_b_column(self.model.b_column, self.b_kind)

    @property
    def digest(self) -> str:
        """Equal for entries with the same atoms at the same target positions, and with the same partners.

        Ignores names, the B column, hydrogens and solvent.
        """
        model, digest = self.model, hashlib.sha256()
        for array in (model.xyz, model.present, model.types, model.chain, model.position):
            digest.update(array.tobytes())
        if self.extras is not None and self.extras.has_partners:
            digest.update(self.extras.partner_xyz.tobytes())
        return digest.hexdigest()[:32]

    def is_from(self, path: Path | None) -> bool:
        """Whether it was read from this file, by whatever name."""
        try:
            return bool(path and self.origin and path.samefile(self.origin.path))
        except OSError:
            return False


class SharedArrays:
    """Keeps one copy of each array of labels that a pool's entries have in common."""

    def __init__(self) -> None:
        self._arrays: dict[tuple[str, int, bytes], Array] = {}

    def share_model(self, model: Model) -> Model:
        return replace(model, **self._shared(model, _MODEL_LABELS))

    def share(self, entry: Entry) -> Entry:
        extras = entry.extras and replace(entry.extras, **self._shared(entry.extras, _EXTRAS_LABELS))
        return replace(entry, model=self.share_model(entry.model), extras=extras)

    def _shared(self, holder: Model | Extras, names: Iterable[str]) -> dict[str, Any]:
        shared = {}
        for name in names:
            array = getattr(holder, name)
            if (key := (name, array.itemsize, array.tobytes())) not in self._arrays:
                # A view of the key saves a copy, but is read-only, for which kernels would be compiled again.
                self._arrays[key] = array if isinstance(holder, Model) else np.frombuffer(key[-1], array.dtype)
            shared[name] = self._arrays[key]
        return shared


def copies_marked(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """With `copy_of` set on each that repeats an earlier one, and on no other."""
    originals: dict[str, str] = {}
    marked = []
    for entry in entries:
        original = originals.setdefault(entry.digest, entry.name)
        copy_of = "" if original == entry.name else original
        marked.append(entry if copy_of == entry.copy_of else replace(entry, copy_of=copy_of))
    return tuple(marked)
