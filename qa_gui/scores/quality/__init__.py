"""The quality to expect of a model, from itself and from its pool."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.quality.best_chance import chances_of_best
    from qa_gui.scores.quality.evidence import MODEL_FEATURES, chain_evidence
    from qa_gui.scores.quality.explain import Breakdown, Explanation, Reason, break_down
    from qa_gui.scores.quality.neighbourhoods import neighbourhood_weights
    from qa_gui.scores.quality.order import expected_order, ordered_mean, sequence_evidence
    from qa_gui.scores.quality.pool_evidence import Candidate, ChainPanel
    from qa_gui.scores.quality.pooled import Panel
    from qa_gui.scores.quality.surroundings import NEIGHBOURS, describe_surroundings

offer_lazily(__name__)
