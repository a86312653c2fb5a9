"""Ligands and nucleic acids: checks of their poses, the predictor's confidence, and likeness to the native."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.partners.checks import Check, check_pose
    from qa_gui.scores.partners.pose_score import POSE_PARTS
    from qa_gui.scores.partners.recurrence import Recurrence, count_contacts
    from qa_gui.scores.partners.survey import Survey

offer_lazily(__name__)
