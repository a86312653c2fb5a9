"""Playing one model's change into another in the 3D view."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer

from qa_gui.ui.viewer.scene import DrawnModel, Scene3D

_FRAME_MILLISECONDS = 70
_PAUSE = 4
"""Frames at either end."""


class Morph(QObject):
    def __init__(self, parent: QObject, draw: Callable[[Scene3D], bool]) -> None:
        """draw: shows a scene, or returns False if the view is still busy with the last."""
        super().__init__(parent)
        self._draw = draw
        self._scenes: list[Scene3D] = []
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._advance)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def play(self, frames: Sequence[DrawnModel], still: Scene3D) -> None:
        """There, back and there again, in the colours of `still`, which is shown at the end."""
        there = [still.alone(frame) for frame in frames]
        there = [*there[:1] * _PAUSE, *there, *there[-1:] * _PAUSE]
        self._scenes = [*there, *there[-_PAUSE - 1 : _PAUSE : -1], *there, still]
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._scenes = []

    def _advance(self) -> None:
        if self._draw(self._scenes[0]):
            del self._scenes[0]
        if not self._scenes:
            self.stop()
