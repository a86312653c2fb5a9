"""Drawing a scene with 3Dmol.js in an embedded browser. resources/viewer/page.js is its other half."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import py3Dmol
from PySide6.QtCore import QObject, QRectF, QSize, Qt, QUrl, Signal, Slot
from PySide6.QtGui import QColor, QImage, QMatrix3x3, QQuaternion
from PySide6.QtWebChannel import QWebChannel
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QWidget

from qa_gui.arrays import Array
from qa_gui.export import Camera
from qa_gui.storage import resource_path
from qa_gui.structure import ResidueKind
from qa_gui.ui.colouring import DENSITY_COLOUR, ELEMENT_COLOURS, LIGAND_CARBON, NUCLEIC_COLOUR, rgb
from qa_gui.ui.selection import BY_ELEMENT
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.scene import Scene3D

_MOST_RESTARTS = 3
"""In a row, with no scene drawn in between."""
_CARTOONS: dict[str, dict[str, Any]] = {
    "current": {"arrows": True},
    "other": {"arrows": True, "thickness": 0.25},
    "native": {"thickness": 0.2, "width": 0.25},
}
_ELEMENTS = {element.title(): int(colour[1:], 16) for element, colour in ELEMENT_COLOURS.items()}
_BY_ELEMENT = {"colorscheme": {"prop": "elem", "map": _ELEMENTS}}
_RIBBON, _STICKS = 1, 2
"""How a residue is drawn. They add up, and one with neither is hidden."""


class _Bridge(QObject):
    """All that the page can call."""

    def __init__(self, page: "WebPage") -> None:
        super().__init__(page)
        self._page = page

    @Slot(bool)
    def ready(self, has_webgl: bool) -> None:
        self._page.page_is_ready(has_webgl)

    @Slot()
    def drawn(self) -> None:
        self._page.page_has_drawn()


class WebPage(QWebEngineView):
    """It only draws: the mouse, the keys and dropped files go to the widgets around it."""

    drawn = Signal()
    failed = Signal(str)
    """It cannot draw, for this reason."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setEnabled(False)
        self.on_screen: tuple[Scene3D, Camera] | tuple[None, None] = None, None
        self._wanted: tuple[Scene3D, Camera, Sequence[QRectF]] | None = None
        self._restarts = 0
        channel = QWebChannel(self)
        channel.registerObject("bridge", _Bridge(self))
        self.page().setWebChannel(channel)
        self.page().setBackgroundColor(QColor(current_theme().base))
        self.renderProcessTerminated.connect(self._restart, Qt.ConnectionType.QueuedConnection)
        self.loadFinished.connect(self._check_load)
        self._load()

    def draw(self, scene: Scene3D, camera: Camera, boxes: Sequence[QRectF]) -> None:
        """While the page is drawing, only the latest call waits."""
        self._wanted = scene, camera, boxes
        self._send()

    def cell_images(self, size: QSize, done: Callable[[Callable[[], list[QImage]]], object]) -> None:
        def decoded(uris: str) -> list[QImage]:
            images = [QImage.fromData(base64.b64decode(uri.partition(",")[2])) for uri in uris.split(" ")]
            for image in images:  # WebGL has blended the edges with black, and the file does not say so
                image.reinterpretAsFormat(QImage.Format.Format_ARGB32_Premultiplied)
            return images

        script = _call("pictures", size.width(), size.height())
        self.page().runJavaScript(script, 0, lambda uris: done(lambda: decoded(uris or "")))

    def page_is_ready(self, has_webgl: bool) -> None:
        self._ready, self.busy = has_webgl, False
        if has_webgl:
            self._send()
        else:
            self.failed.emit("WebGL is not available here.")

    def page_has_drawn(self) -> None:
        self.busy, self._restarts = False, 0
        if self._sent is not None:
            self.on_screen = self._sent[:2]
        self._send()
        self.drawn.emit()

    def _load(self) -> None:
        self._ready, self.busy = False, True
        self._sent: tuple[Scene3D, Camera, Sequence[QRectF]] | None = None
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

    def _send(self) -> None:
        if self._wanted is None or self._wanted == self._sent or self.busy or not self._ready:
            return
        (scene, camera, boxes), before = self._wanted, self._sent[0] if self._sent else None
        script = [_call("layOut", [box.getRect() for box in boxes], scene.theme.base)]
        if before is None or scene.shapes != before.shapes or scene.cells != before.cells:
            script += [_structures(scene, cell) for cell in range(len(boxes))]
        if scene.meshes != (before.meshes if before else ()):
            meshes = [
                [_packed(part) for part in (each.vertices, each.normals, each.triangles)] for each in scene.meshes
            ]
            script.append(_call("setMeshes", meshes, DENSITY_COLOUR))
        if scene is not before:
            script += [_styles(scene, cell) for cell in range(len(boxes))]
        turn = QQuaternion.fromRotationMatrix(QMatrix3x3(camera.rotation.ravel().tolist())).toVector4D().toTuple()
        script.append(_call("aim", camera.centre.tolist(), turn, camera.half.tolist(), list(map(float, camera.slab))))
        script.append(_call("finish", scene is not before, scene.style == "surface"))
        self._sent, self.busy = self._wanted, True
        self.page().runJavaScript(f"try {{ {''.join(script)} }} catch (error) {{ bridge.drawn(); throw error; }}")


def _structures(scene: Scene3D, cell: int) -> str:
    """Each shape is two of 3Dmol's models: its protein, and its partners."""
    view, annotations = py3Dmol.view(), []
    view.removeAllModels()
    for number, shape in enumerate(scene.shapes[place] for place in scene.cells[cell]):
        view.addModel(shape.pdb, "pdb", {"noComputeSecondaryStructure": True})
        view.addModel(shape.partners.pdb if shape.partners else "", "pdb", {"noComputeSecondaryStructure": True})
        secondary = "".join(np.array(list("hsc"))[shape.secondary])
        annotations.append(_call("annotate", cell, 2 * number, secondary, np.cumsum(~shape.model.linked).tolist()))
        annotations.append(_call("annotate", cell, 2 * number + 1))
    return _commands(view, cell) + "".join(annotations)


def _styles(scene: Scene3D, cell: int) -> str:
    view, paints = py3Dmol.view(), []
    view.setStyle({}, {})
    for number, place in enumerate(scene.cells[cell]):
        shape, own = scene.shapes[place], scene.own_colours[place]
        protein, partners = {"model": 2 * number}, {"model": 2 * number + 1}
        elements = _ELEMENTS if scene.colouring.track.name == BY_ELEMENT and not own else {}
        ways = _RIBBON * shape.shown + _STICKS * scene.sticks[place]
        paints.append(_call("paint", cell, 2 * number, _numbers(scene.colours[place]), ways.tolist(), elements))
        style = {"cartoon": _CARTOONS["current" if scene.side_by_side else shape.role]}
        if scene.style == "sticks":
            style = {"stick": {"radius": 0.12 if number else 0.22}}
        view.setStyle(protein | {"way": [_RIBBON, _RIBBON + _STICKS]}, style)
        stick = {"radius": 0.3 if scene.style == "sticks" else 0.22} | _BY_ELEMENT
        view.addStyle(protein | {"way": [_STICKS, _RIBBON + _STICKS]}, {"stick": stick})
        if shape.partners:
            nucleic = shape.partners.structure.residues["kind"] == ResidueKind.NUCLEIC
            ways = np.where(nucleic, _RIBBON, _STICKS)
            ways[scene.partner_sticks if not place else []] |= _STICKS
            ways |= _STICKS * (scene.style == "sticks")
            colours = np.where(nucleic[:, None], rgb(own or NUCLEIC_COLOUR), rgb(own or LIGAND_CARBON))
            paints.append(_call("paint", cell, 2 * number + 1, _numbers(colours), ways.tolist(), {}))
            view.setStyle(partners | {"way": _RIBBON}, {"cartoon": {}})
            view.setStyle(partners | {"way": [_STICKS, _RIBBON + _STICKS]}, {"stick": stick})
            view.addStyle(partners | {"way": _STICKS}, {"sphere": {"scale": 0.22} | _BY_ELEMENT})
            view.setStyle(partners | {"bonds": 0}, {"sphere": {"scale": 0.6, "colorscheme": "Jmol"}})
    lines = [
        (line.start.tolist(), line.end.tolist(), line.colour, line.dashed) for line in scene.lines[scene.cells[cell][0]]
    ]
    return "".join(paints) + _commands(view, cell) + _call("setLines", cell, lines)


def _numbers(colours: Array) -> list[int]:
    return (colours @ [1 << 16, 1 << 8, 1]).tolist()


def _packed(values: Array) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


def _commands(view: py3Dmol.view, cell: int) -> str:
    return view.updatejs.replace("viewer_UNIQUEID.", f"viewers[{cell}].")


def _call(function: str, *arguments: Any) -> str:
    return f"{function}(...{json.dumps(arguments)});"
