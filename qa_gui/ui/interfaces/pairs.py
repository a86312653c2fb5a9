"""The pairs of residues or atoms across an interface: as a list, and as lines in 3D."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from qa_gui.arrays import Ints
from qa_gui.pipeline import Inspection, Pairs
from qa_gui.scores.partners import Recurrence
from qa_gui.structure import Role
from qa_gui.ui.overlay import Line
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import Listing


class Kind(NamedTuple):
    one: str
    many: str
    colour: str
    description: str

    def counted(self, number: int) -> str:
        return f"{number:,} {self.one if number == 1 else self.many}"


KINDS = {
    "contacts": Kind(
        "pair", "pairs", "", "Residues with heavy atoms within 5 Å, or without side chains, CB within 8 Å"
    ),
    "hydrogen_bonds": Kind("H-bond", "H-bonds", "#2b9fd9", "Donor and acceptor within 3.5 Å; blue in 3D"),
    "salt_bridges": Kind("salt bridge", "salt bridges", "#b455d6", "Opposite charges within 4 Å; purple in 3D"),
    "clashes": Kind("clash", "clashes", "#e0362c", "Residues whose atoms overlap by over 0.5 Å; red in 3D"),
    "links": Kind("link", "links", "#0f9670", "Covalent bonds, and those of a metal; green in 3D"),
}
_COLUMNS = {
    "Residue": "Click a row to see the pair in 3D, and a header to sort",
    "Partner": "The residue that it touches",
    "Distance": "Between the atoms that are named, or else the two residues' closest",
    "PAE": "The predictor's expected error for this pair, averaged over both directions",
    "In pool": "The share of the pool's models in which these residues touch",
    "Bonds": "What else the two residues do",
}
_PAE, _IN_POOL = 3, 4
_MOST_LISTED = 500


def listed_kinds(inspection: Inspection) -> list[str]:
    """Those that can be counted in this model. Links are rare, and are listed only if there are any."""
    polar = ["hydrogen_bonds", "salt_bridges"] * inspection.survey.entry.model.has_side_chains
    return ["contacts", *polar, "clashes", *["links"] * bool(len(inspection.pairs["links"]))]


def bond_lines(inspection: Inspection, residues: Ints | None = None) -> list[Line]:
    """All bonds and clashes; or, with their lengths, those of (2,) residues, whose closest atoms serve for none."""
    xyz = inspection.survey.molecules.structure.xyz
    lines: dict[bytes, Line] = {}
    for kind in reversed(listed_kinds(inspection)):
        if kind == "contacts" and (lines or residues is None):
            continue
        pairs, style = inspection.pairs[kind], KINDS[kind]
        for place in range(len(pairs)) if residues is None else pairs.between(residues):
            label = "" if residues is None else f"{pairs.distances[place]:.1f} Å"
            start, end = xyz[pairs.atoms[place]]
            line = Line(start, end, style.colour or current_theme().muted, label, dashed=kind != "links")
            lines.setdefault(pairs.atoms[place].tobytes(), line)
    return list(lines.values())


class PairList(Listing):
    def __init__(self, chosen: Callable[[Ints], object]) -> None:
        """`chosen` is called with the (2,) residues of a row."""
        super().__init__(_COLUMNS, lambda place: place < len(self._residues) and chosen(self._residues[place]))
        self._residues: Ints = np.zeros((0, 2), int)
        self._shown: tuple[Inspection, str, Recurrence | None] | None = None
        self._sorted_by, self._sign = 0, 1
        self.setAccessibleName("Residue pairs")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.header().setSectionsClickable(True)
        self.header().sectionClicked.connect(self._sort)

    def show_pairs(self, inspection: Inspection, kind: str, recurrence: Recurrence | None) -> None:
        self._shown, pairs = (inspection, kind, recurrence), inspection.pairs[kind]
        shares = inspection.shares(recurrence, pairs.residues) if recurrence else np.full(len(pairs), np.nan)
        others = [other for other in listed_kinds(inspection) if other not in ("contacts", kind)]
        has = np.zeros((len(pairs), len(others)), bool)
        for place, other in enumerate(others):
            has[:, place] = np.isin(_keys(pairs), _keys(inspection.pairs[other]))
        keys = [*pairs.residues.T, pairs.distances, pairs.errors, shares, has.sum(axis=1)]
        order = np.argsort(self._sign * keys[self._sorted_by], kind="stable")[:_MOST_LISTED]
        rows = [
            [
                *_names(inspection, pairs, place, with_atoms=kind != "contacts"),
                f"{pairs.distances[place]:.1f} Å",
                f"{pairs.errors[place]:.1f} Å" if np.isfinite(pairs.errors[place]) else "",
                f"{shares[place]:.0%}" if recurrence else "…",
                ", ".join(KINDS[other].one for other in compress(others, has[place])),
            ]
            for place in order
        ]
        self._residues = pairs.residues[order]
        self.setColumnHidden(_PAE, not np.isfinite(pairs.errors).any())
        self.setColumnHidden(_IN_POOL, recurrence is not None and recurrence.models == 1)
        self.fill([*rows, [f"{len(pairs) - len(rows):,} more"]] if len(pairs) > len(rows) else rows)

    def _sort(self, column: int) -> None:
        """Qt's own arrow would widen every column. The commonest and the most bonded come first."""
        self._sign = -self._sign if column == self._sorted_by else -1 if column >= _IN_POOL else 1
        self._sorted_by, arrow = column, " ▴" if self._sign > 0 else " ▾"
        self.setHeaderLabels([title + arrow * (place == column) for place, title in enumerate(_COLUMNS)])
        if self._shown is not None:
            self.show_pairs(*self._shown)


def _names(inspection: Inspection, pairs: Pairs, place: int, *, with_atoms: bool) -> list[str]:
    """A ligand is often one residue, so its atom is always named."""
    molecules = inspection.survey.molecules
    return [
        inspection.residue_name(residue)
        + f" {inspection.atom_name(atom)}"
        * bool(with_atoms or molecules.roles[molecules.of_atoms[atom]] >= Role.LIGAND)
        for residue, atom in zip(pairs.residues[place], pairs.atoms[place], strict=True)
    ]


def _keys(pairs: Pairs) -> Ints:
    return pairs.residues @ np.array([1 << 32, 1], np.int64)
