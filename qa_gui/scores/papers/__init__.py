"""The scores of the two papers: RBF networks, rank sampling and, in its own folder, the HMM."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.papers.ca_contacts import find_contacts
    from qa_gui.scores.papers.cheng_features import cheng_agreement
    from qa_gui.scores.papers.integrated import network_inputs, sampled_output
    from qa_gui.scores.papers.rbf_inputs import contact_vectors, rbf_features
    from qa_gui.scores.papers.rbf_network import RbfNetwork, missing_charge, squared_distances, standardised
    from qa_gui.scores.papers.sampling import QUANTILES, SAMPLED_SCORES, SAMPLES, Sampling, draw_weights, z_scores

offer_lazily(__name__)
