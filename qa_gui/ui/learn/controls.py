"""A scene's sliders and buttons."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSlider, QWidget

from qa_gui.lessons import Buttons, Control, Knobs, Options, Slider
from qa_gui.ui.widgets import button, label, literal, row

_LETTERS_A_ROW = 44
"""Buttons wrap where their titles, with some room around each, would pass this."""
_PADDING_LETTERS = 5


class Controls(QWidget):
    def __init__(self, controls: Sequence[Control], knobs: Knobs, turned: Callable[[Knobs], object]) -> None:
        """`turned` is given the knobs that the student has changed."""
        super().__init__()
        self._controls, self._knobs, self._turned = controls, knobs, turned
        self.buttons: dict[str, QPushButton] = {}
        self.sliders: dict[str, QSlider] = {}
        """Both by title."""
        self._readings: dict[str, QLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(5)
        self._grid.setColumnStretch(1, 1)
        for control in controls:
            if isinstance(control, Slider):
                self._add_slider(control)
            else:
                self._add_buttons(control)
        self.show_knobs(knobs)

    def show_knobs(self, knobs: Knobs) -> None:
        self._knobs = knobs
        for control in self._controls:
            if isinstance(control, Slider):
                slider, reading = self.sliders[control.title], self._readings[control.title]
                slider.blockSignals(True)
                slider.setValue(knobs[control.knob])
                slider.blockSignals(False)
                reading.setText(control.marks[knobs[control.knob]])
                reading.setMinimumWidth(max(map(reading.fontMetrics().horizontalAdvance, control.marks)))
            elif isinstance(control, Options):
                for place, mark in enumerate(control.marks):
                    self.buttons[mark].setChecked(place == knobs[control.knob])

    def _add_slider(self, control: Slider) -> None:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(control.title)
        slider.setMaximum(len(control.marks) - 1)
        slider.setPageStep(max(1, len(control.marks) // 5))
        slider.valueChanged.connect(lambda place: self._turned({control.knob: place}))
        reading = label()
        reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.sliders[control.title], self._readings[control.title] = slider, reading
        line = self._grid.rowCount()
        for place, widget in enumerate((label(control.title), slider, reading)):
            self._grid.addWidget(widget, line, place)

    def _add_buttons(self, control: Options | Buttons) -> None:
        if isinstance(control, Options):
            actions = {mark: partial(self._turned, {control.knob: place}) for place, mark in enumerate(control.marks)}
        else:
            actions = {title: partial(self._move, move) for title, move in control.moves.items()}
        widgets = [button(literal(title), action) for title, action in actions.items()]
        for widget in widgets:
            widget.setCheckable(isinstance(control, Options))
        self.buttons.update(zip(actions, widgets, strict=True))
        lines = -(-sum(len(title) + _PADDING_LETTERS for title in actions) // _LETTERS_A_ROW)
        each = -(-len(widgets) // lines)
        for start in range(0, len(widgets), each):
            self._grid.addLayout(row(*widgets[start : start + each], spacing=5), self._grid.rowCount(), 0, 1, 3)

    def _move(self, move: Callable[[Knobs], Knobs]) -> object:
        return self._turned(move(self._knobs))
