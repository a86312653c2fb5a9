"""The quality to expect of a model, from itself and from its pool."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.quality.best_chance import chances_of_best
    from qa_gui.scores.quality.evidence import MODEL_FEATURES, chain_evidence
    from qa_gui.scores.quality.explain import Breakdown, Explanation, Reason, break_down
    from qa_gui.scores.quality.network import neighbourhoods, standardised
    from qa_gui.scores.quality.order import expected_order, order_network, sequence_evidence
    from qa_gui.scores.quality.pool_evidence import ChainPanel, Witness, choose_references
    from qa_gui.scores.quality.pooled import ESTIMATES, Panel, PoolEvidence, pool_network, summarise_quality
    from qa_gui.scores.quality.single import estimate_single, single_network, total_of
    from qa_gui.scores.quality.surroundings import NEIGHBOURS, describe_surroundings, surroundings_network

offer_lazily(__name__)
