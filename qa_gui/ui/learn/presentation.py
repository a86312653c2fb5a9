"""Presentation mode: larger type in every window, until the program ends."""

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from qa_gui.ui.theme import restyle_windows

ENLARGEMENT = 1.5

_usual_font: QFont | None = None
"""Set while presenting."""


def is_presenting() -> bool:
    return _usual_font is not None


def set_presenting(presenting: bool) -> None:
    global _usual_font
    usual = QApplication.font() if _usual_font is None else _usual_font
    _usual_font = usual if presenting else None
    font = QFont(usual)
    font.setPointSizeF(usual.pointSizeF() * (ENLARGEMENT if presenting else 1))
    QApplication.setFont(font)
    restyle_windows()
