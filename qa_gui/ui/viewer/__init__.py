"""The 3D view: one scene, drawn by 3Dmol.js or painted by Qt."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.viewer.webgl import why_no_webgl

offer_lazily(__name__)
