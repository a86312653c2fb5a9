"""Refitting the parameters in resources/."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.dev.training.stages import STAGES, run_stages

offer_lazily(__name__)
