"""The quality to expect of a model, from itself and from its pool."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.quality.atom_evidence import ATOM_EDGE_FEATURES
    from qa_gui.scores.quality.best_chance import chances_of_best
    from qa_gui.scores.quality.disorder import disorder_evidence
    from qa_gui.scores.quality.evidence import (
        KINDS,
        confidence_evidence,
        hide_evidence,
        model_evidence,
        target_evidence,
    )
    from qa_gui.scores.quality.explain import Breakdown, Explanation, Reason, break_down
    from qa_gui.scores.quality.order import expected_order, ordered_mean, sequence_evidence
    from qa_gui.scores.quality.pool_evidence import Candidate, ChainPanel
    from qa_gui.scores.quality.pooled import Panel
    from qa_gui.scores.quality.single import charge_for_gaps, expected_pair_errors
    from qa_gui.scores.quality.soundness import impossible_geometry
    from qa_gui.scores.quality.trace_evidence import EDGE_FEATURES, EDGE_GEOMETRY

offer_lazily(__name__)
