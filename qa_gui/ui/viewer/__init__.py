"""The 3D view: one scene, drawn by 3Dmol.js or painted by Qt."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.viewer.composing import Cast, Look, compose_scene
    from qa_gui.ui.viewer.figure import draw_figure, figure_theme
    from qa_gui.ui.viewer.scene import MOST_SIDE_BY_SIDE
    from qa_gui.ui.viewer.superposing import superpose_models
    from qa_gui.ui.viewer.view import View3D
    from qa_gui.ui.viewer.webgl import why_no_webgl

offer_lazily(__name__)
