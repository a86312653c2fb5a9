"""The hidden Markov model of sequence-structure compatibility (He, Ma, Zhang & Xu 2014)."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.papers.hmm.em import information_criteria, starting_hmm, train
    from qa_gui.scores.papers.hmm.emission import Observations, join, observe
    from qa_gui.scores.papers.hmm.library import build_library
    from qa_gui.scores.papers.hmm.local import along_chain, background_terms
    from qa_gui.scores.papers.hmm.model import STATE_LETTERS, Hmm, shipped_hmm
    from qa_gui.scores.papers.hmm.score import HMM_Z, hmm_likelihoods
    from qa_gui.scores.papers.hmm.states import State, describe_states

offer_lazily(__name__)
