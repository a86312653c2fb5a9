"""How far to believe the interfaces of a complex."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.interfaces.interface import VALIDATION, complex_quality

offer_lazily(__name__)
