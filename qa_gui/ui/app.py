"""Starting the window."""

from pathlib import Path

from qa_gui.pipeline import Settings
from qa_gui.ui.system import prepare_system


def run_window(
    paths: list[Path], settings: Settings, *, demo: bool, screenshot: Path | None, given: frozenset[str]
) -> int:
    """Show the window until it is closed or, with `screenshot`, until the pool is scored and its picture saved.

    given: the fields of `settings` that the user typed, which beat the remembered ones.
    """
    prepare_system(needs_display=screenshot is None)
    from qa_gui.ui.application import run  # Qt may be imported only now

    return run(paths, settings, demo=demo, screenshot=screenshot, given=given)
