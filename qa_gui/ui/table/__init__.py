"""The ranked table."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.table.cells import STAR_COLUMN
    from qa_gui.ui.table.ranked import RankedPane
    from qa_gui.ui.table.rows import STAR

offer_lazily(__name__)
