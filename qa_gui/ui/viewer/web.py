"""The 3D view as 3Dmol.js in an embedded browser. resources/viewer/page.js is its other half."""

import base64
import json
from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import numpy as np
import py3Dmol
from PySide6.QtCore import QObject, Qt, QUrl, Signal, Slot
from PySide6.QtGui import QColor, QImage
from PySide6.QtWebChannel import QWebChannel
from PySide6.QtWebEngineWidgets import QWebEngineView

from qa_gui.storage import resource_path
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.scene import DrawnModel, Framing, Scene3D

_MOST_RESTARTS = 3
"""In a row, with no scene drawn in between."""
_CARTOONS: dict[str, dict[str, Any]] = {
    "current": {"arrows": True},
    "other": {"arrows": True, "thickness": 0.25},
    "native": {"thickness": 0.2, "width": 0.25},
}
_ELEMENT_COLOURS = {"prop": "elem", "map": {"N": 0x4060E0, "O": 0xE03A30, "S": 0xE0C030}}
_NUCLEOTIDES = ["A", "C", "G", "U", "DA", "DC", "DG", "DT"]


class _Bridge(QObject):
    """All that the page can call."""

    def __init__(self, view: "WebView") -> None:
        super().__init__(view)
        self._view = view

    @Slot(bool)
    def ready(self, has_webgl: bool) -> None:
        self._view.page_is_ready(has_webgl)

    @Slot()
    def drawn(self) -> None:
        self._view.page_has_drawn()

    @Slot(int)
    def hover(self, row: int) -> None:
        self._view.hovered.emit(row)

    @Slot(int)
    def click(self, row: int) -> None:
        self._view.clicked.emit(row)


class WebView(QWebEngineView):
    hovered = Signal(int)
    """A row of the current model, or -1."""
    clicked = Signal(int)
    failed = Signal(str)
    """It cannot draw, for this reason."""

    def __init__(self) -> None:
        super().__init__()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)  # a dropped file is for the window, not a page to visit
        self._scene: Scene3D | None = None
        self._framing: Framing | None = None
        self._restarts = 0
        channel = QWebChannel(self)
        channel.registerObject("bridge", _Bridge(self))
        self.page().setWebChannel(channel)
        self.page().setBackgroundColor(QColor(current_theme().base))
        self.renderProcessTerminated.connect(self._restart, Qt.ConnectionType.QueuedConnection)
        self.loadFinished.connect(self._check_load)
        self._load()

    @property
    def busy(self) -> bool:
        return self._drawing

    def draw(self, scene: Scene3D, framing: Framing | None = None) -> None:
        """While the page is drawing, only the latest scene waits."""
        self._scene = scene
        if framing is not None:
            self._framing, self._framed = framing, False
        self._send_scene()

    def point_at(self, row: int | None, text: str) -> None:
        if self._ready:
            self.page().runJavaScript(_call("pointAt", row, text))

    def picture(self, longest_side: int, done: Callable[[QImage], object]) -> None:
        def decode(uri: str) -> None:
            done(QImage.fromData(base64.b64decode(uri.partition(",")[2])))

        self.page().runJavaScript(_call("picture", longest_side), 0, decode)

    def page_is_ready(self, has_webgl: bool) -> None:
        self._ready, self._drawing = has_webgl, False
        if has_webgl:
            self._send_scene()
        else:
            self.failed.emit("WebGL is not available here.")

    def page_has_drawn(self) -> None:
        self._drawing, self._restarts = False, 0
        self._send_scene()

    def _load(self) -> None:
        self._ready, self._drawing, self._framed = False, True, False
        self._sent: Scene3D | None = None
        self._sent_theme: tuple[str, ...] = ()
        self.load(QUrl.fromLocalFile(resource_path("viewer", "page.html")))

    def _check_load(self, loaded: bool) -> None:
        if not loaded and not self._restarts:
            self.failed.emit("The 3D page could not be loaded.")

    def _restart(self) -> None:
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            self.failed.emit("The 3D process keeps stopping.")
        else:
            self._load()

    def _send_scene(self) -> None:
        scene = self._scene
        if scene is None or scene is self._sent or self._drawing or not self._ready:
            return
        script = []
        if self._sent is None or scene.shapes is not self._sent.shapes:
            script.append(_structures(scene.shapes))
        theme = current_theme().base, current_theme().text, f"{self.fontInfo().pixelSize()}px sans-serif"
        if theme != self._sent_theme:
            script.append(_call("setTheme", *theme))
        script.append(_styles(scene))
        if self._framing is not None and not self._framed:
            script.append(_call("frame", *astuple(self._framing)))
        script.append(_call("finish", scene.style == "surface"))
        self._sent, self._sent_theme, self._framed, self._drawing = scene, theme, True, True
        self.page().runJavaScript(f"try {{ {''.join(script)} }} catch (error) {{ bridge.drawn(); throw error; }}")


def _structures(shapes: tuple[DrawnModel, ...]) -> str:
    view = py3Dmol.view()
    view.removeAllModels()
    for shape in shapes:
        view.addModel(shape.pdb, "pdb", {"noComputeSecondaryStructure": True})
    if shapes[0].ligands:
        view.addModel(shapes[0].ligands, "pdb")
    annotations = (
        _call("annotate", index, _secondary_letters(shape), np.cumsum(~shape.model.linked).tolist())
        for index, shape in enumerate(shapes)
    )
    return _commands(view) + "".join(annotations)


def _secondary_letters(shape: DrawnModel) -> str:
    return "".join(np.array(list("hsc"))[shape.secondary])


def _styles(scene: Scene3D) -> str:
    view = py3Dmol.view()
    for index, shape in enumerate(scene.shapes):
        if scene.style == "sticks":
            style = {"stick": {"radius": 0.22 if shape.role == "current" else 0.12}}
        else:
            style = {"cartoon": _CARTOONS[shape.role]}
        view.setStyle({"model": index}, style)
    if len(scene.picked):
        stick = {"radius": 0.3 if scene.style == "sticks" else 0.22, "colorscheme": _ELEMENT_COLOURS}
        view.addStyle({"model": 0, "row": scene.picked.tolist()}, {"stick": stick})
    if scene.shapes[0].ligands:
        ligands = {"model": len(scene.shapes)}
        view.setStyle(ligands, {"stick": {"radius": 0.22, "colorscheme": "greenCarbon"}, "sphere": {"scale": 0.2}})
        view.setStyle(ligands | {"bonds": 0}, {"sphere": {"scale": 0.6}})
        view.setStyle(ligands | {"resn": _NUCLEOTIDES}, {"cartoon": {"color": "#8fae8b"}})
    paints = (
        _call("paint", index, (colours @ [1 << 16, 1 << 8, 1]).tolist()) for index, colours in enumerate(scene.colours)
    )
    return "".join(paints) + _commands(view)


def _commands(view: py3Dmol.view) -> str:
    return view.updatejs.replace("viewer_UNIQUEID.", "viewer.")


def _call(function: str, *arguments: Any) -> str:
    return f"{function}(...{json.dumps(arguments)});"
