"""One segment: what is the matter with it, the button that acts on it, and its donors."""

from collections.abc import Callable
from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from qa_gui.refine import Action, Donor, Segment, span_label
from qa_gui.structure import Model
from qa_gui.ui.widgets import ElidedLabel, Listing, button, column, row

_EFFECTS = {
    Action.REBUILD: "Samples new paths for it, and keeps the best.",
    Action.REPACK: "Chooses new side chains there, and relaxes them.",
    Action.TRIM: "Cuts these residues off.",
    Action.MOVE: "Moves the domain to its place, and bends the hinge.",
    Action.REFINE: "It cannot be rebuilt alone, so the whole model is refined.",
    Action.LEAVE: "No repair would make it more right.",
}
_COLUMNS = {
    "Donor": "Another model, from which this stretch could be taken.",
    "Quality": "The stretch's mean expected lDDT-CA there, from 0 to 1.",
}


class SegmentDetails(QWidget):
    def __init__(self, preview: Callable[[Donor | None], object], follow: Callable[[Segment], object]) -> None:
        super().__init__()
        self._preview = preview
        self._segment: Segment | None = None
        self.reasons = QTextBrowser()
        self.reasons.setAccessibleName("Reasons")
        self.reasons.document().setDocumentMargin(2)
        self.reasons.document().setIndentWidth(16)
        self.donors = Listing(_COLUMNS, self._choose_donor)
        self.donors.shorten_names()
        self.donors.setToolTip(
            "Other models' versions of this segment, and its quality in each. Click one to see it in 3D."
        )
        self.effect = ElidedLabel("muted")
        self.act = button(
            "",
            lambda: self._segment and follow(self._segment),
            "Add a copy of the model with this done. No file is changed, and Undo takes it back.",
        )
        evidence = row(self.reasons, self.donors, spacing=14)
        evidence.setStretch(0, 5)
        evidence.setStretch(1, 3)
        self.setLayout(column(evidence, row(self.act, self.effect, spacing=8)))

    def show_segment(self, segment: Segment, model: Model) -> None:
        """Its best donor is previewed."""
        self._segment = segment
        verdict, *reasons = map(escape, segment.reasons)
        self.reasons.setHtml(
            f"<p><b>{escape(segment.label)}: {segment.action.value}.</b></p><p>{verdict}</p>"
            f"<ul>{''.join(f'<li>{reason}</li>' for reason in reasons)}</ul>"
        )
        donors, graft = segment.donors, segment.graft
        self.donors.fill(((donor.name, f"{donor.quality:.2f}") for donor in donors), 0 if donors else None)
        self.donors.setVisible(bool(donors))
        self.act.setText(segment.action.name.title())
        self.act.setVisible(segment.action != Action.LEAVE)
        if graft is None:
            self.effect.setText(_EFFECTS[segment.action])
        else:
            span = span_label(model, graft.donor.start, graft.donor.stop)
            self.effect.setText(
                f"Takes {span} from the first donor, for an expected {graft.expected_gain:+.3f} in lDDT-CA."
            )
        self._choose_donor(0)

    def _choose_donor(self, place: int) -> None:
        assert self._segment is not None
        self._preview(self._segment.donors[place] if self._segment.donors else None)
        self.act.setEnabled(place == 0 or self._segment.graft is None)
