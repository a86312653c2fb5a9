"""The verdict on a part of a model, with its reasons and figures."""

from html import escape

from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from qa_gui.pipeline import Inspection
from qa_gui.ui.theme import current_theme

SIGNS = {"good": "✓", "doubtful": "?", "wrong": "✗", "unknown": "·"}


class VerdictText(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Verdict")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_inspection(self, inspection: Inspection) -> None:
        theme, verdict = current_theme(), inspection.verdict
        colours = {"good": theme.good, "doubtful": theme.warning, "wrong": theme.bad, "unknown": theme.text}
        figures = [f"{inspection.buried_area:,.0f} Å² buried", *inspection.figures]
        figures += [] if inspection.survey.entry.model.has_side_chains else ["no side chains, so no bonds"]
        reasons = "".join(
            f"<tr><td width=16 style='color:{colours[grade]}'>{SIGNS[grade]}</td><td>{escape(check.sentence)}</td></tr>"
            for check in verdict.reasons
            for grade in ["good" if check.passed else "wrong"]
        )
        self.setHtml(
            f"<big><b style='color:{colours[verdict.grade]}'>{escape(verdict.title)}</b></big>"
            f"<div>{escape(verdict.detail)}</div>"
            f"<div style='color:{theme.muted}; margin-bottom:4px'>{escape(' · '.join(figures))}</div>"
            f"<table cellspacing=0 cellpadding=1>{reasons}</table>"
        )
