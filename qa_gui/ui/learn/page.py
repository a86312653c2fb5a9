"""The page of a lesson: one step's text and controls, and the way to the next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QLabel, QProgressBar, QScrollArea, QWidget

from qa_gui.lessons import SceneContent, Script, Step, fill_in_values
from qa_gui.ui.learn.controls import Controls
from qa_gui.ui.theme import current_theme, series_colour, translucent
from qa_gui.ui.widgets import STRETCH, ElidedLabel, button, column, label, row

_WIDTH_LINES = 28
"""The page's width, in heights of a line."""
_LEADS = {"body": "", "try": "**Try.** ", "notice": "**Notice.** "}
_SLIDERS = """
QSlider {{ min-height: 18px; }}
QSlider::groove {{ height: 4px; background: {line}; border-radius: 2px; }}
QSlider::sub-page {{ background: {accent}; border-radius: 2px; }}
QSlider::handle {{ width: 16px; margin: -6px 0; border-radius: 8px; background: {accent}; }}
QSlider::handle:hover, QSlider::handle:focus {{ background: {text}; }}
"""


class LessonPage(QWidget):
    def __init__(self, go: Callable[[int], object]) -> None:
        """`go` is told how many steps to move."""
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.lesson, self.place, self.title = ElidedLabel("muted"), label(role="muted"), label(wrap=True)
        self._progress = QProgressBar(textVisible=False)
        self.texts = {part: QLabel(textFormat=Qt.TextFormat.MarkdownText, wordWrap=True) for part in _LEADS}
        self.controls = Controls((), {}, lambda _: None)
        self._slot = column(self.controls)
        self.back, self.next = button("Back", lambda: go(-1)), button("Next", lambda: go(1))
        self.back.setProperty("role", "large")
        self.next.setProperty("role", "primary")
        self.back.setShortcut("Alt+Left")
        body, attempt, notice = self.texts.values()
        sheet = QWidget()
        sheet.setLayout(column(self.title, body, attempt, self._slot, notice, STRETCH, spacing=10))
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setWidget(sheet)
        for widget in (sheet, self.scroll_area.viewport()):
            widget.setBackgroundRole(QPalette.ColorRole.Base)
        heading = column(row(self.lesson, self.place), self._progress, spacing=5)
        self.setLayout(column(heading, self.scroll_area, row(self.back, STRETCH, self.next), margin=12, spacing=10))

    def show_step(self, script: Script, number: int, controls: Controls, last_button_text: str) -> None:
        """number: from 0. last_button_text: what the Next button says on the last step."""
        self.lesson.setText(script.title)
        self.place.setText(f"Step {number + 1} of {len(script.steps)}")
        self._progress.setRange(0, len(script.steps))
        self._progress.setValue(number + 1)
        self.title.setText(script.steps[number].title)
        self.back.setEnabled(number > 0)
        self.next.setText("Next" if number + 1 < len(script.steps) else last_button_text)
        self.next.setShortcut("Alt+Right")  # a new text clears it
        for text in self.texts.values():
            text.hide()
        self.controls.hide()
        self.controls.deleteLater()
        self.controls = controls
        self._slot.addWidget(controls)
        controls.setVisible(bool(controls.buttons or controls.sliders))
        self.setTabOrder(self.scroll_area, controls)
        self.scroll_area.ensureVisible(0, 0)

    def show_text(self, step: Step, content: SceneContent) -> None:
        """What to notice is held back until it is there to be seen."""
        for part, widget in self.texts.items():
            text = fill_in_values(step.text[part], content.values).replace("<", r"\<")
            widget.setText(_LEADS[part] + text)
            widget.setVisible(bool(text) and (content.tried or part != "notice"))

    def restyle(self, room: int) -> None:
        """room: the window's width."""
        self.setFixedWidth(min(_WIDTH_LINES * self.fontMetrics().height(), round(0.33 * room)))
        size = QApplication.font().pointSizeF()
        self.title.setStyleSheet(f"font-size: {1.45 * size:.1f}pt; font-weight: 600")
        prose = f"font-size: {1.12 * size:.1f}pt;"
        self.texts["body"].setStyleSheet(prose)
        self.setStyleSheet(_SLIDERS.format(**vars(current_theme())))
        for part, colour in (("try", current_theme().accent), ("notice", series_colour(0))):
            tint = "rgba({}, {}, {}, {})".format(*translucent(colour, 0.12).getRgb())  # type: ignore[misc]
            self.texts[part].setStyleSheet(f"{prose} background: {tint}; border-left: 3px solid {colour}; padding: 6px")
