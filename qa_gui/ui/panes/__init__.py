"""The panes beside the table and the 3D view, one a module."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.panes.catalogue import PANES, Corner, PaneKind
    from qa_gui.ui.panes.model_dots import ModelDots
    from qa_gui.ui.panes.residue_marks import mark_chain_ends, position_at

offer_lazily(__name__)
