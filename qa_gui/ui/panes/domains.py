"""The current model's domains: how good each is, and whether they can be trusted to lie as they do."""

import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.matching import describe_region, region_positions
from qa_gui.pipeline import Assessment, of_models
from qa_gui.scores import PLACEMENTS
from qa_gui.ui.colouring import colouring_of
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.residue_items import ResidueBars
from qa_gui.ui.panes.residue_marks import ResidueMarks, mark_chain_ends
from qa_gui.ui.plots import Figure
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import STRETCH, Listing, button, label, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count, join_words

_SHOWN = {
    "domain": "Domain",
    "residues": "Residues",
    "quality": "Quality",
    "placement": "Placement",
    "pae": "PAE, Å",
    "spread": "Spread, Å",
    "expected_error": "Expected error, Å",
}
_TRUSTED, _DOUBTFUL, _UNRELIABLE, _UNKNOWN = PLACEMENTS
_MOST_ROWS = 5
"""More have to be scrolled to."""


class DomainsPane(Pane):
    watches = Change.MODELS | Change.RESIDUES
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._regions: list[str] = []
        self._chosen = ""
        self.summary = label(wrap=True)
        self.listing = Listing({}, self._choose)
        self.colour = button("Colour by domain", lambda: self.selection.colour_by("domain"))
        self.rank = button("Rank by this part", self._rank, "Rank the pool by the chosen residues alone")
        hint = label("Click a row to see it in 3D.", "muted")
        self.figure = Figure(workbench, "domains")
        self.plot = self.figure.add_plot("", "Quality")
        self._marks = ResidueMarks(self.plot, self.selection)
        tools = row(hint, STRETCH, self.colour, self.rank, self.figure.save_button())
        self.arrange(self.summary, self.listing, self.figure, tools, focus=self.listing)

    def notice(self, assessment: Assessment) -> str | None:
        if assessment.finished and "domains" not in assessment.tables:
            return "Domains come with Quality, which this release has not computed for this pool."
        return super().notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & ~Change.RESIDUES:
            self._list(assessment, changes)
            self._draw(assessment)
        self._marks.refresh(changes)

    def _draw(self, assessment: Assessment) -> None:
        """Local quality, in the domains' colours where there are several."""
        index, colouring = (
            self.selection.models[0],
            colouring_of(assessment, "domain" if "domain" in assessment.local else "quality"),
        )
        self.plot.clear()
        mark_chain_ends(self.plot, assessment.target.starts)
        bars = ResidueBars(assessment.local["quality"][index], colouring.colours(colouring.values[index]), 0)
        self.plot.addItem(bars, ignoreBounds=True)
        self.plot.getAxis("bottom").show_residues(assessment.numbering)
        self.plot.vb.set_extent((-0.5, len(assessment.target) - 0.5), (0, 1))

    def _list(self, assessment: Assessment, changes: Change) -> None:
        index = self.selection.models[0]
        rows = of_models(assessment.tables["domains"], np.array([index]))
        columns = {column.name: column for column in assessment.table_columns("domains")}
        lines = [{name: columns[name].text(rows[name][at]) for name in _SHOWN} for at in range(len(rows["model"]))]
        for line, anchor in zip(lines, rows["relative_to"].tolist(), strict=True):
            line["placement"] += f", seen from {anchor:.0f}" if line["placement"] else ""
        outside = _outside_domains(assessment, index, rows["residues"])
        if len(outside):
            region, quality = (
                describe_region(outside, assessment.numbering),
                assessment.local["quality"][index, outside],
            )
            lines.append({"domain": "Tails and linkers", "residues": region, "quality": f"{quality.mean():.2f}"})
        self._regions = [line["residues"] for line in lines]
        if changes & Change.POOL or self._chosen not in self._regions:
            self._chosen = ""
        cells = [[line.get(name, "") for name in _SHOWN] for line in lines]
        self.listing.set_columns({title: columns[name].explanation for name, title in _SHOWN.items()})
        self.listing.fill(cells, self._regions.index(self._chosen) if self._chosen else None)
        rows_height = min(len(cells), _MOST_ROWS) * self.listing.sizeHintForRow(0)
        self.listing.setFixedHeight(self.listing.header().sizeHint().height() + rows_height + 2)
        for place in range(len(_SHOWN)):
            self.listing.setColumnHidden(place, not any(line[place] for line in cells))
        self.summary.setText(_summary(rows["domain"], rows["placement"], len(assessment.target.sequences)))
        self.colour.setVisible("domain" in assessment.local)
        self.rank.setVisible(len(assessment) > 1)
        self.rank.setEnabled(bool(self._chosen))

    def _choose(self, place: int) -> None:
        assert self.selection.assessment is not None
        self._chosen = self._regions[place]
        self.rank.setEnabled(True)
        self.selection.pick_residues(region_positions(self._chosen, self.selection.assessment.numbering), zoom=True)

    def _rank(self) -> None:
        self.workbench.change_settings("Rank by region", region=self._chosen)


def _outside_domains(assessment: Assessment, index: int, regions: Array) -> Ints:
    inside = region_positions(",".join(regions), assessment.numbering) if len(regions) else np.zeros(0, int)
    return np.setdiff1d(assessment.entries[index].model.position, inside)


def _summary(domains: Array, placements: Array, chains: int) -> str:
    if not any(placements):
        return (
            f"{'Each' if chains > 1 else 'The'} chain folds as one domain, so there is no placing of domains to doubt."
        )
    count = format_count(len(domains), "domain")
    for placement, words in ((_UNRELIABLE, "Do not trust"), (_DOUBTFUL, "Be careful with")):
        if numbers := [str(number) for number in domains[placements == placement].astype(int).tolist()]:
            which = f"domain {numbers[0]} lies" if len(numbers) == 1 else f"domains {join_words(numbers)} lie"
            return f"{count}. {words} where {which}: a domain can be right in itself and still be misplaced."
    if _UNKNOWN in placements:
        return f"{count}. For some, nothing tells whether they are rightly placed."
    return f"{count}. Nothing casts doubt on how they lie to one another."
