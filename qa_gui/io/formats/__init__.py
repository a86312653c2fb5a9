"""One module for each format of models. It defines `READERS`, a tuple of `FormatReader`, and is found by lying here."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.io.formats.trajectory import possible_topologies

offer_lazily(__name__)
