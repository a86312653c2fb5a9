"""How well each model fits the user's experiments, and what that does to the estimates."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.evidence.likelihood import EXPERIMENTS
    from qa_gui.scores.evidence.maps import RESOLUTIONS
    from qa_gui.scores.evidence.saxs import guinier_radius
    from qa_gui.scores.evidence.scattering import CurveFit, fit_curve, scattering_of

offer_lazily(__name__)
