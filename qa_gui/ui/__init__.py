"""The window. It computes nothing."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.ui.app import run_window
    from qa_gui.ui.application import run, start_application
    from qa_gui.ui.launcher import add_launcher, remove_launcher
    from qa_gui.ui.still import save_picture
    from qa_gui.ui.system import prepare_system
    from qa_gui.ui.window import MainWindow

offer_lazily(__name__)
