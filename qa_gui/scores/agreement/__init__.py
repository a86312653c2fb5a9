"""How the models of a pool resemble one another: consensus and clusters."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.agreement.clusters import PoolMap, map_pool
    from qa_gui.scores.agreement.consensus import (
        Agreement,
        References,
        distinct_models,
        distinct_voters,
        evenly,
        has_vote,
        sample_poses,
    )
    from qa_gui.scores.agreement.steps import choose_references, compare_with_references

offer_lazily(__name__)
