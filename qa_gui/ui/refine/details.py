"""One weak segment: why it is weak, what to do, and its donors."""

from collections.abc import Callable
from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from qa_gui.guidance.advice import Donor, Segment
from qa_gui.ui.widgets import Listing, button, column, label, row

_NO_DONOR = "No other model has a better version of this segment that fits."
_NO_GAIN = "No graft is offered: none of these is expected to improve the model as a whole."


class SegmentDetails(QWidget):
    def __init__(self, preview: Callable[[Donor | None], object], graft: Callable[[Segment], object]) -> None:
        super().__init__()
        self._preview = preview
        self._segment: Segment | None = None
        self.reasons = QTextBrowser()
        self.reasons.setAccessibleName("Reasons")
        self.reasons.document().setDocumentMargin(2)
        self.reasons.document().setIndentWidth(16)
        self.donors = Listing(("Donor", "Quality"), self._choose_donor)
        self.donors.setToolTip(
            "Other models' versions of this segment, and its quality in each. Click one to see it in 3D."
        )
        self.offer = label(role="muted", wrap=True)
        self.graft = button(
            "Graft",
            lambda: self._segment and graft(self._segment),
            "Add a copy of the model with this segment replaced. No file is changed, and Undo takes it back.",
        )
        layout = row(self.reasons, column(self.donors, self.offer, self.graft), spacing=14)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def show_segment(self, segment: Segment) -> None:
        """Its best donor is previewed."""
        self._segment = segment
        verdict, *reasons = map(escape, segment.reasons)
        self.reasons.setHtml(
            f"<p><b>{escape(segment.label)}: {segment.action.value}.</b></p><p>{verdict}</p>"
            f"<ul>{''.join(f'<li>{reason}</li>' for reason in reasons)}</ul>"
        )
        donors, graft = segment.donors, segment.graft
        self.donors.fill(((donor.name, f"{donor.quality:.2f}") for donor in donors), 0 if donors else None)
        self.graft.setVisible(graft is not None)
        if graft is None:
            self.offer.setText(_NO_GAIN if donors else _NO_DONOR)
        else:
            self.offer.setText(f"The first donor should add {graft.expected_gain:.3f} to the model's lDDT-CA.")
        self._choose_donor(0)

    def _choose_donor(self, place: int) -> None:
        assert self._segment is not None
        self._preview(self._segment.donors[place] if self._segment.donors else None)
        self.graft.setEnabled(place == 0)
        self.graft.setText("Graft the first donor" if len(self._segment.donors) > 1 else "Graft")
