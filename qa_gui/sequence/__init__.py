"""What a sequence predicts about its structure, from any of several sources."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.sequence.download import EsmUnavailable, cached_weights, esm_weights
    from qa_gui.sequence.esm import LONGEST_WINDOW, LanguageModel, load_language_model
    from qa_gui.sequence.esm_reading import EsmFeatures, esm_features
    from qa_gui.sequence.heads import pair_inputs, pair_network, residue_inputs, residue_network
    from qa_gui.sequence.predict import PAIR_DILATIONS, RESIDUE_DILATIONS, Predictor, predict_priors, priors_from
    from qa_gui.sequence.priors import DISTANCE_BINS, DISTANCE_EDGES, PairPriors, Priors, ProfileKind
    from qa_gui.sequence.profiles import COMPOSITION, MEAN_INDEL, pseudocount_profile
    from qa_gui.sequence.user_files import override_priors, read_stretches

offer_lazily(__name__)
