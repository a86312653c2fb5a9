"""What a sequence predicts about its structure, from any of several sources."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.sequence.download import EsmUnavailable, cached_weights, esm_weights
    from qa_gui.sequence.esm import HEADS, VOCABULARY, EsmFeatures, LanguageModel, quantised
    from qa_gui.sequence.network_inputs import padded_rows, pair_inputs, residue_inputs
    from qa_gui.sequence.predict import LONGEST_WINDOW, Embedder, Predictor, predict_priors, priors_from
    from qa_gui.sequence.priors import (
        DISTANCE_BINS,
        DISTANCE_EDGES,
        EMBEDDING_WIDTH,
        PairPriors,
        Priors,
        ProfileKind,
        cached_per_chain,
    )
    from qa_gui.sequence.profiles import COMPOSITION, MEAN_INDEL, pseudocount_profile
    from qa_gui.sequence.user_files import override_priors, read_annotations

offer_lazily(__name__)
