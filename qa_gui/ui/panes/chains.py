"""A complex's chains and interfaces, each with its own value."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.pipeline import Assessment
from qa_gui.structure import find_interfaces
from qa_gui.ui.pane import Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import ElidedLabel, Listing, button, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count


@dataclass(frozen=True, eq=False)
class ChainOrInterface:
    title: str
    region: str
    positions: Ints
    score: float
    detail: str


class ChainsPane(Pane):
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.parts: list[ChainOrInterface] = []
        self._chosen: str | None = None
        self.listing = Listing(("Part", "Score", "Detail"), self._choose)
        self.listing.setToolTip("A chain's score is its expected GDT_TS. An interface's is its expected DockQ.")
        self.rank = button("Rank by this part", self._rank, "Rank the pool by the chosen chain or interface alone")
        hint = ElidedLabel("muted", "Click a chain or an interface to see it in 3D.")
        self.arrange(row(hint, self.rank), self.listing, focus=self.listing)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.POOL:
            self._chosen = None
            self._show([])
        index = self.selection.models[0]
        self.compute(lambda _: _parts(assessment, index), self._show)

    def _show(self, parts: list[ChainOrInterface]) -> None:
        self.parts = parts
        regions = [part.region for part in parts]
        rows = [(part.title, f"{part.score:.2f}" if np.isfinite(part.score) else "", part.detail) for part in parts]
        self.listing.fill(rows, regions.index(self._chosen) if self._chosen in regions else None)
        self.rank.setEnabled(self._chosen in regions)

    def _choose(self, place: int) -> None:
        self._chosen = self.parts[place].region
        self.rank.setEnabled(True)
        self.selection.pick_residues(self.parts[place].positions, zoom=True)

    def _rank(self) -> None:
        self.workbench.change_settings(f"Rank by {self._chosen}", region=self._chosen)


def _parts(assessment: Assessment, index: int) -> list[ChainOrInterface]:
    """The model's interfaces, then its chains, under the pool's chain names."""
    model, names, values = assessment.entries[index].model, assessment.numbering.chain_names, assessment.values
    parts = []
    for interface in find_interfaces(model):
        region = "/".join(sorted(names[chain] for chain in interface.chains))
        score = values["interface_*"][index, *interface.chains] if "interface_*" in values else np.nan
        detail = (
            f"{format_count(len(interface.contacts), 'contact')} among {format_count(len(interface.rows), 'residue')}"
        )
        parts.append(ChainOrInterface(f"Interface {region}", region, model.position[interface.rows], score, detail))
    for chain, name in sorted(enumerate(names), key=lambda item: item[1]):
        positions = model.position[model.chain == chain]
        score = values[f"chain_{name}"][index] if f"chain_{name}" in values else np.nan
        detail = f"{len(positions):,} of {format_count(len(assessment.target.sequences[chain]), 'residue')}"
        if len(positions) and model.chain_names[chain].strip() not in ("", name):
            detail += f"; chain {model.chain_names[chain]} in this model's file"
        parts.append(ChainOrInterface(f"Chain {name}", name, positions, score, detail))
    return parts
