import numpy as np
import pytest

from qa_gui.sequence import predict
from qa_gui.sequence.download import cached_weights
from qa_gui.sequence.esm import HEADS, LanguageModel, load_language_model
from qa_gui.sequence.esm_reading import EsmFeatures, esm_features
from qa_gui.structure.residues import AMINO_ACIDS, encode
from qa_gui.structure.target import Target

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
VOCABULARY = {letter: 4 + index for index, letter in enumerate("LAGVSERTIDPKQNFYMHWC")}


def test_forward_pass_equals_that_of_transformers():
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    torch.manual_seed(0)
    config = transformers.EsmConfig(
        vocab_size=33, hidden_size=80, num_hidden_layers=2, num_attention_heads=HEADS, intermediate_size=64,
        position_embedding_type="rotary", token_dropout=True, mask_token_id=32, pad_token_id=1, layer_norm_eps=1e-5,
        emb_layer_norm_before=False, initializer_range=0.2, attn_implementation="eager",
    )  # fmt: skip
    reference = transformers.EsmForMaskedLM(config).eval()
    with torch.no_grad():
        expected = reference(torch.tensor([[0, *map(VOCABULARY.get, UBIQUITIN), 2]]), output_attentions=True)

    maps = []
    ours = LanguageModel({name: value.numpy() for name, value in reference.state_dict().items()})
    reading = ours.read(encode(UBIQUITIN), lambda _, attention: maps.append(attention))

    logits = expected.logits[0, 1:-1, [VOCABULARY[letter] for letter in AMINO_ACIDS]]
    np.testing.assert_allclose(reading.log_probabilities, logits.log_softmax(-1), atol=0.01)
    np.testing.assert_allclose(maps, torch.cat(expected.attentions)[..., 1:-1, 1:-1], atol=0.002)


@pytest.fixture(scope="module")
def weights():
    return cached_weights() or pytest.skip("ESM-2 has not been downloaded")


def test_attention_is_mixed_over_every_layer_and_symmetrised(weights):
    model, types, maps = load_language_model(weights), encode(UBIQUITIN[:12]), []
    mixture = np.random.default_rng(0).normal(size=(model.layers * HEADS, 3)).astype(np.float32)
    model.read(types, lambda _, attention: maps.append(np.sqrt(attention)))
    mixed = np.einsum("hij,hc->ijc", np.concatenate(maps), mixture)
    np.testing.assert_allclose(esm_features(model, types, mixture).attention, mixed + mixed.swapaxes(0, 1), atol=1e-3)


def test_esm_finds_ubiquitins_helix_and_its_first_hairpin(weights):
    priors = predict.predict_priors(Target((UBIQUITIN,)), weights)
    assert (priors.predictor, priors.profile_kind) == ("esm", "esm")
    assert (priors.secondary[23:32].argmax(axis=1) == 0).all()
    assert (priors.secondary[2:6].argmax(axis=1) == 1).all()
    assert priors.pairs[0].closer_than(8)[2, 14] > 0.5
    assert priors.pairs[0].closer_than(8)[8, 56] < 0.1


def test_a_chain_past_the_length_limit_is_read_in_windows(monkeypatch):
    lengths = []

    def reader(types):
        lengths.append(len(types))
        shapes = (len(types), 640), (len(types), 20), (len(types), len(types), 40)
        embedding, flat, attention = (np.zeros(shape, np.float32) for shape in shapes)
        return EsmFeatures(embedding, flat - np.log(20), attention)

    monkeypatch.setattr(predict, "LONGEST_WINDOW", 30)
    priors = predict.priors_from(Target((UBIQUITIN,)), reader)
    assert set(lengths) == {30}
    for chances in (priors.profile, priors.secondary, priors.shape, priors.pairs[0].distances):
        np.testing.assert_allclose(chances.sum(axis=-1), 1, atol=1e-4)
    # Only the first window holds the first residue.
    alone = predict.priors_from(Target((UBIQUITIN[:30],)), reader)
    np.testing.assert_allclose(priors.pairs[0].distances[0, :30], alone.pairs[0].distances[0], atol=1e-4)
    np.testing.assert_allclose(priors.secondary[0], alone.secondary[0], atol=1e-4)
    assert priors.pairs[0].closer_than(40)[0, 75] == 0
