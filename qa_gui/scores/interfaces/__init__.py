"""How far to believe the interfaces of a complex."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.interfaces.estimates import (
        BELIEVABLE,
        DOUBTFUL,
        LEVELS,
        Estimates,
        estimate_interfaces,
        estimate_models,
        weakest_links,
        with_errors,
    )
    from qa_gui.scores.interfaces.evidence import (
        EVIDENCE,
        OF_POOL,
        OF_PREDICTOR,
        OF_SIDE_FILES,
        PLDDT_POWER,
        TouchingPairs,
        structure_evidence,
        without_pool,
    )
    from qa_gui.scores.interfaces.poses import LeadingPoses
    from qa_gui.scores.interfaces.reasons import INTERFACE_REASONS, interface_effects
    from qa_gui.scores.interfaces.residue_graph import (
        BACKBONE_WIDTH,
        SEPARATIONS,
        SIDE_CHAIN_WIDTH,
        Neighbourhoods,
        ResidueGraph,
    )
    from qa_gui.scores.interfaces.sites import SiteEvidence, site_evidence
    from qa_gui.scores.interfaces.steps import INTERFACES_TABLE

offer_lazily(__name__)
