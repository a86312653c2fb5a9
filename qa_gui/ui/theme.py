"""The light and dark looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QActionGroup, QColor, QPalette
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from qa_gui.storage import resource_path
from qa_gui.ui.preferences import recall, remember


@dataclass(frozen=True)
class Theme:
    window: str
    base: str
    """The background of tables, plots and the 3D view."""
    text: str
    muted: str
    line: str
    accent: str
    highlight: str
    """Behind selected rows."""
    warning: str
    good: str
    bad: str
    picked: str
    """The outline of the picked residues in 3D."""
    series: tuple[str, ...]
    """For models shown beside the current one, and for clusters. They keep clear of the scale of quality."""

    def model_colour(self, place: int, series: Sequence[int] = (), current: str = "") -> str:
        """Of a selected model's curve and cartoon. Unless it has one of `series`, that in place 0 is like the text."""
        if place < len(series):
            return self.series[series[place] % len(self.series)]
        return self.series[(place - 1) % len(self.series)] if place else current or self.text


LIGHT = Theme(
    window="#f1f3f6", base="#ffffff", text="#1d2530", muted="#626d7c", line="#d9dee5", accent="#2b66b3",
    highlight="#dbe8f9", warning="#a34a00", good="#13794f", bad="#c0271d", picked="#e010c8",
    series=("#0f9670", "#a052c4", "#8a6a3a", "#e066a6", "#6f8f13", "#159fb3", "#5b55c9", "#d1801a"),
)  # fmt: skip
DARK = Theme(
    window="#181b20", base="#22262d", text="#e3e7ed", muted="#9aa4b2", line="#383e48", accent="#74aaf0",
    highlight="#2c4466", warning="#f2b065", good="#5fd3a2", bad="#ff8a80", picked="#ff5ce8",
    series=("#3ec79e", "#c58ae3", "#c4a06a", "#f08fc0", "#a5c641", "#4ecbde", "#9a95f2", "#f0a648"),
)  # fmt: skip
APPEARANCES = ("system", "light", "dark")

_STYLE_SHEET = """
QMainWindow::separator {{ background: {window}; width: 6px; height: 6px; }}
QMainWindow::separator:hover {{ background: {line}; }}
QMenuBar, QStatusBar {{ background: {window}; }}
QMenuBar::item {{ padding: 4px 9px; }}
QMenuBar::item:selected {{ background: {highlight}; }}
QStatusBar::item {{ border: none; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ color: {muted}; padding: 5px 9px; border: none; border-top: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {text}; background: {base}; border-top-color: {accent}; }}
QAbstractItemView, QTextBrowser, QScrollArea {{ border: none; }}
QTableView, QTreeView, QListView {{ outline: 0; }}
QHeaderView {{ background: {base}; }}
QHeaderView::section {{ background: {base}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 4px 3px; }}
QLineEdit, QPlainTextEdit {{ background: {base}; border: 1px solid {line}; border-radius: 4px; padding: 3px 5px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
QPushButton, QComboBox {{ background: {base}; border: 1px solid {line}; border-radius: 4px; padding: 3px 9px; }}
QPushButton:hover, QComboBox:hover, QPushButton:focus, QComboBox:focus {{ border-color: {accent}; }}
QPushButton:checked, QPushButton:pressed {{ background: {highlight}; border-color: {accent}; }}
QPushButton:flat {{ background: transparent; border-color: transparent; color: {accent}; padding: 2px 6px; }}
QPushButton:flat:hover, QPushButton:flat:focus {{ border-color: {line}; }}
QPushButton:disabled, QComboBox:disabled {{ color: {muted}; }}
QPushButton[role="large"] {{ padding: 9px 20px; }}
QPushButton[role="primary"] {{ padding: 9px 20px; background: {accent}; color: {base}; border-color: {accent}; }}
QPushButton[role="main"]:enabled {{ background: {accent}; color: {base}; border-color: {accent}; }}
QPushButton[role="menu"] {{ padding-right: 22px; }}
QComboBox {{ padding-right: 4px; }}
QComboBox::drop-down {{ border: none; width: 18px; }}
QComboBox::down-arrow, QPushButton::menu-indicator {{ image: url("{icons}/arrow.svg"); width: 10px; height: 10px; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; left: -4px; }}
QCheckBox::indicator {{ width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 3px; }}
QCheckBox::indicator:checked {{ background: #2b66b3; border-color: {accent}; image: url("{icons}/tick.svg"); }}
QCheckBox::indicator:focus {{ border-color: {accent}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: {base}; border: none; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 3px; min-width: 24px; min-height: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QToolTip {{ background: {base}; color: {text}; border: 1px solid {line}; padding: 4px; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QLabel[role="strong"] {{ font-weight: 600; }}
"""

_current = LIGHT


def current_theme() -> Theme:
    return _current


class ThemeSignals(QObject):
    changed = Signal()
    """The colours or the font have changed, so whatever a window paints by itself is out of date."""


@cache
def theme_signals() -> ThemeSignals:
    return ThemeSignals()


def appearance_menu(parent: QWidget) -> QMenu:
    """A menu of APPEARANCES. The choice is remembered."""

    def choose(appearance: str) -> None:
        remember("appearance", appearance)
        restyle_windows()

    menu = QMenu("&Appearance", parent)
    group = QActionGroup(menu)
    for appearance in APPEARANCES:
        action = menu.addAction(appearance.title(), partial(choose, appearance))
        action.setCheckable(True)
        action.setChecked(appearance == recall("appearance", "system"))
        group.addAction(action)
    return menu


def restyle_windows() -> None:
    """Apply the remembered appearance, and the application's present font, to every window."""
    global _current
    application, appearance = QApplication.instance(), recall("appearance", "system")
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = DARK if appearance == "dark" or (appearance == "system" and system_is_dark) else LIGHT
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(_current))
    application.setStyleSheet(_STYLE_SHEET.format(icons=resource_path("icons").as_posix(), **vars(_current)))
    theme_signals().changed.emit()


def series_colour(index: int) -> str:
    return _current.series[index % len(_current.series)]


def model_colour(place: int, series: Sequence[int] = ()) -> str:
    return _current.model_colour(place, series)


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.base), QColor(theme.window))
    role = QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText
    colours = dict.fromkeys(texts, theme.text) | {
        role.Base: theme.base,
        role.AlternateBase: theme.window,
        role.ToolTipBase: theme.base,
        role.Highlight: theme.highlight,
        role.Accent: theme.accent,
        role.Link: theme.accent,
        role.PlaceholderText: theme.muted,
    }
    for part, colour in colours.items():
        palette.setColor(part, QColor(colour))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, translucent(theme.muted, 0.6))
    return palette
