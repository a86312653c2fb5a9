"""One weak segment: why it is weak, what to do, and its donors."""

from collections.abc import Callable
from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from qa_gui.refine import Donor, Segment, span_label
from qa_gui.structure import Model
from qa_gui.ui.widgets import Listing, button, column, label, row

_NO_DONOR = "<p>No other model has a better version of this segment that fits.</p>"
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
        self.donors.squeeze_first_column()
        self.donors.setToolTip(
            "Other models' versions of this segment, and its quality in each. Click one to see it in 3D."
        )
        self.offer = label(role="muted", wrap=True)
        self.graft = button(
            "Graft",
            lambda: self._segment and graft(self._segment),
            "Add a copy of the model with this segment replaced. No file is changed, and Undo takes it back.",
        )
        self._donor_box = QWidget()
        self._donor_box.setLayout(column(self.donors, self.offer, self.graft))
        layout = row(self.reasons, self._donor_box, spacing=14)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def show_segment(self, segment: Segment, model: Model) -> None:
        """Its best donor is previewed."""
        self._segment = segment
        verdict, *reasons = map(escape, segment.reasons)
        self.reasons.setHtml(
            f"<p><b>{escape(segment.label)}: {segment.action.value}.</b></p><p>{verdict}</p>"
            f"<ul>{''.join(f'<li>{reason}</li>' for reason in reasons)}</ul>{'' if segment.donors else _NO_DONOR}"
        )
        donors, graft = segment.donors, segment.graft
        self.donors.fill(((donor.name, f"{donor.quality:.2f}") for donor in donors), 0 if donors else None)
        self.graft.setVisible(graft is not None)
        self._donor_box.setVisible(bool(donors))
        if graft is None:
            self.offer.setText(_NO_GAIN)
        else:
            span = span_label(model, graft.donor.start, graft.donor.stop)
            self.offer.setText(f"Replacing {span} should add {graft.expected_gain:.3f} to the model's lDDT-CA.")
        self._choose_donor(0)

    def _choose_donor(self, place: int) -> None:
        assert self._segment is not None
        self._preview(self._segment.donors[place] if self._segment.donors else None)
        self.graft.setEnabled(place == 0)
        self.graft.setText("Graft the first donor" if len(self._segment.donors) > 1 else "Graft")
