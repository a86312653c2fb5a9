"""The Learn menu, its lessons and presentation mode."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.learn.menu import LearnMenu
    from qa_gui.ui.learn.window import open_lesson

offer_lazily(__name__)
