"""A picture of the 3D view with no window, for `decoylens picture`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSizeF, QTimer
from PySide6.QtGui import QImage
from shiboken6 import delete

from qa_gui.errors import InputError
from qa_gui.export import Camera, FigureOptions, PictureRequest
from qa_gui.matching import region_positions
from qa_gui.pipeline import Assessment
from qa_gui.ui.application import start_application
from qa_gui.ui.colouring import colouring_options
from qa_gui.ui.pictures import write_image
from qa_gui.ui.selection import MOST_COMPARED, Selection
from qa_gui.ui.viewer import (
    MOST_SIDE_BY_SIDE,
    Cast,
    Look,
    View3D,
    compose_scene,
    draw_figure,
    figure_theme,
    superpose_models,
    why_no_webgl,
)

_POLL_MILLISECONDS = 50
_MARGIN = 0.85


def save_picture(assessment: Assessment, request: PictureRequest, options: FigureOptions, path: Path) -> str | None:
    """Returns the reason, if only a plain trace could be drawn."""
    if len(request.models) > (most := MOST_SIDE_BY_SIDE if request.side_by_side else MOST_COMPARED):
        raise InputError(
            f"At most {most} models can be drawn {'side by side' if request.side_by_side else 'together'}."
        )
    names = [name for name, _ in colouring_options(assessment) if name]
    if (colour := request.colour.lower()) and colour not in names:
        raise InputError(f"There is no colouring named {request.colour!r}. There are {', '.join(names)}.")
    application, selection = start_application(), Selection()
    selection.show(assessment)
    picked = region_positions(request.pick, assessment.numbering) if request.pick else selection.residues
    theme = figure_theme(options)
    look = Look(colour or selection.colouring, theme, request.style, request.side_by_side, picked, nearby=request.zoom)
    shapes = superpose_models(assessment, Cast(request.models, firm_only=request.hide_unsure))
    scene = compose_scene(assessment, shapes, look)
    camera = scene.camera_on_all()
    for turn in np.diag(request.turn):
        camera = camera.turned(turn)
    camera = Camera.on_whole(scene.points(), camera.rotation).zoomed(1 if options.crop else _MARGIN)
    if request.zoom and len(scene.picked):
        camera = camera.on_part(shapes[0].model.ca[scene.picked], scene.points())
    across, down = (2, 2) if len(scene.cells) == 4 else (len(scene.cells), 1)
    seen = QSizeF(options.width, options.height) if options.height else QSizeF(*camera.half * (across, down))
    view, poll = View3D(why_no_webgl()), QTimer()
    made: list[Callable[[], QImage]] = []
    try:
        poll.start(_POLL_MILLISECONDS)  # so that Python sees Ctrl+C
        draw_figure(view, assessment, scene, camera, seen, options, made.append)
        while not made:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(made[0](), path)
        return view.why_painted
    finally:
        delete(view)  # the embedded browser must end before the application does
