"""A scene's sliders and buttons."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSlider, QWidget

from qa_gui.lessons import Buttons, Choices, Control, Options, Slider
from qa_gui.ui.widgets import button, escape_ampersands, label, row

_LETTERS_A_ROW = 44
"""Buttons wrap where their titles, with some room around each, would pass this."""
_PADDING_LETTERS = 5


class Controls(QWidget):
    def __init__(self, controls: Sequence[Control], choices: Choices, on_change: Callable[[Choices], object]) -> None:
        """`on_change` is given the choices that the student has changed."""
        super().__init__()
        self._controls, self._choices, self._on_change = controls, choices, on_change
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
        self.show_choices(choices)

    def show_choices(self, choices: Choices) -> None:
        self._choices = choices
        for control in self._controls:
            if isinstance(control, Slider):
                slider, reading = self.sliders[control.title], self._readings[control.title]
                slider.blockSignals(True)
                slider.setValue(choices[control.name])
                slider.blockSignals(False)
                reading.setText(control.labels[choices[control.name]])
                reading.setMinimumWidth(max(map(reading.fontMetrics().horizontalAdvance, control.labels)))
            elif isinstance(control, Options):
                for place, text in enumerate(control.labels):
                    self.buttons[text].setChecked(place == choices[control.name])

    def _add_slider(self, control: Slider) -> None:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(control.title)
        slider.setMaximum(len(control.labels) - 1)
        slider.setPageStep(max(1, len(control.labels) // 5))
        slider.valueChanged.connect(lambda place: self._on_change({control.name: place}))
        reading = label()
        reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.sliders[control.title], self._readings[control.title] = slider, reading
        line = self._grid.rowCount()
        for place, widget in enumerate((label(control.title), slider, reading)):
            self._grid.addWidget(widget, line, place)

    def _add_buttons(self, control: Options | Buttons) -> None:
        if isinstance(control, Options):
            actions = {
                text: partial(self._on_change, {control.name: place}) for place, text in enumerate(control.labels)
            }
        else:
            actions = {title: partial(self._apply, action) for title, action in control.actions.items()}
        widgets = [button(escape_ampersands(title), action) for title, action in actions.items()]
        for widget in widgets:
            widget.setCheckable(isinstance(control, Options))
        self.buttons.update(zip(actions, widgets, strict=True))
        lines = math.ceil(sum(len(title) + _PADDING_LETTERS for title in actions) / _LETTERS_A_ROW)
        each = math.ceil(len(widgets) / lines)
        for start in range(0, len(widgets), each):
            self._grid.addLayout(row(*widgets[start : start + each], spacing=5), self._grid.rowCount(), 0, 1, 3)

    def _apply(self, action: Callable[[Choices], Choices]) -> object:
        return self._on_change(action(self._choices))
