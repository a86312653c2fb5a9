"""Every step that gives a number, and how a step is declared."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.registry import SCORES
    from qa_gui.scores.subject import Context, Score, Subject

offer_lazily(__name__)
