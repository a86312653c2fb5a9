import numpy as np
import pytest
from safetensors.numpy import save_file

from qa_gui.errors import Cancelled
from qa_gui.sequence import predict
from qa_gui.sequence.download import WEIGHTS, cached_weights
from qa_gui.sequence.esm import HEADS, EsmFeatures, LanguageModel, quantised
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.residues import AMINO_ACIDS, encode
from qa_gui.structure.target import Target

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
VOCABULARY = {letter: 4 + index for index, letter in enumerate("LAGVSERTIDPKQNFYMHWC")}


@pytest.fixture(scope="module")
def weights():
    return cached_weights() or pytest.skip("ESM-2 has not been downloaded")


def reference_model(layers, width, **options):
    transformers = pytest.importorskip("transformers")
    config = transformers.EsmConfig(
        vocab_size=33, hidden_size=width, num_hidden_layers=layers, num_attention_heads=HEADS,
        intermediate_size=4 * width, position_embedding_type="rotary", token_dropout=True, mask_token_id=32,
        pad_token_id=1, layer_norm_eps=1e-5, emb_layer_norm_before=False, attn_implementation="eager", **options,
    )  # fmt: skip
    return transformers.EsmForMaskedLM(config).eval().requires_grad_(False)


def assert_equals_reference(folder, reference, tolerance):
    import torch

    tokens = torch.tensor([[0, *map(VOCABULARY.get, UBIQUITIN), 2]])
    expected = reference(tokens, output_attentions=True, output_hidden_states=True)
    roots = torch.cat(expected.attentions).flatten(0, 1)[:, 1:-1, 1:-1].sqrt().numpy()
    mixture = np.random.default_rng(0).normal(size=(len(roots), 3)) / len(roots) ** 0.5
    mixed = np.einsum("hij,hc->ijc", roots, mixture)
    logits = expected.logits[0, 1:-1, [VOCABULARY[letter] for letter in AMINO_ACIDS]]

    ours = LanguageModel(folder, int8=False).features(encode(UBIQUITIN), mixture)
    np.testing.assert_allclose(ours.log_probabilities, logits.log_softmax(-1), atol=2 * tolerance)
    np.testing.assert_allclose(ours.embedding, expected.hidden_states[-1][0, 1:-1], atol=tolerance)
    np.testing.assert_allclose(ours.attention, mixed + mixed.swapaxes(0, 1), atol=tolerance)


def test_a_model_of_another_size_equals_that_of_transformers(tmp_path):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    reference = reference_model(layers=2, width=80)
    for parameter in reference.parameters():
        parameter += 0.15 * torch.randn_like(parameter)
    save_file({name: value.numpy() for name, value in reference.state_dict().items()}, tmp_path / WEIGHTS)
    assert_equals_reference(tmp_path, reference, 0.002)


def test_the_real_model_equals_that_of_transformers(weights):
    reference = reference_model(layers=30, width=640)
    from safetensors.torch import load_file

    reference.load_state_dict(load_file(weights / WEIGHTS), strict=False)
    assert_equals_reference(weights, reference, 0.03)  # Our GELU is the tanh form.


def test_eight_bit_weights_are_made_once_and_give_nearly_the_same(weights, tmp_path, monkeypatch):
    monkeypatch.setenv("DECOYLENS_CACHE", str(tmp_path))
    exact, rounded = (LanguageModel(weights, int8=int8).features(encode(UBIQUITIN)) for int8 in (False, True))
    assert np.corrcoef(exact.embedding.ravel(), rounded.embedding.ravel())[0, 1] > 0.99
    [kept] = tmp_path.rglob("*.safetensors")
    written = kept.stat().st_mtime_ns
    LanguageModel(weights, int8=True)
    assert kept.stat().st_mtime_ns == written


def test_eight_bit_products_cannot_overflow_on_processors_without_vnni():
    # Those add the products of two unsigned bytes and two weights in a signed 16-bit integer.
    integers = quantised({"matrix": np.random.default_rng(0).normal(size=(40, 30))})["matrix"].astype(int)
    assert 2 * 255 * np.abs(integers).max() < 2**15


def test_a_cache_that_cannot_be_written_costs_only_time(weights, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DECOYLENS_CACHE", str(tmp_path / "file"))
    found, exact = (LanguageModel(weights, int8=int8).features(encode("MQIFV")) for int8 in (True, False))
    np.testing.assert_array_equal(found.embedding, exact.embedding)


def test_each_layer_reports_progress_and_can_be_the_last(weights):
    seen = []

    def cancel_at_the_third(stage, done, total):
        seen.append(done / total)
        if len(seen) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        predict.predict_priors(Target((UBIQUITIN,)), weights, cancel_at_the_third)
    assert seen == pytest.approx([0, 1 / 30, 2 / 30], abs=1e-5)


def test_the_windows_of_a_long_chain_share_one_bar(weights, monkeypatch):
    monkeypatch.setattr(predict, "LONGEST_WINDOW", 48)
    monkeypatch.setattr(predict, "_LEAST_OVERLAP", 8)
    seen = []
    predict.predict_priors(Target((UBIQUITIN,)), weights, lambda *report: seen.append(report))
    shares = [done / total for stage, done, total in seen if "ESM-2" in stage]
    assert shares == pytest.approx(np.arange(60) / 60, abs=1e-5)


def test_weights_that_are_kept_in_memory_give_the_same(weights):
    read, *kept = (LanguageModel(weights, keep=keep).features(encode("MQIFV")) for keep in (False, True, True, True))
    assert all((each.embedding == read.embedding).all() for each in kept)


def test_a_lone_residue_is_predicted(weights):
    assert predict.predict_priors(Target(("G",)), weights).pairs[0].distances.sum() == pytest.approx(1)


def test_esm_finds_ubiquitins_helix_and_its_first_hairpin(weights):
    priors = predict.predict_priors(Target((UBIQUITIN,)), weights)
    assert (priors.predictor, priors.profile_kind) == ("esm", "esm")
    assert (priors.secondary[23:32].argmax(axis=1) == 0).all()
    assert (priors.secondary[2:6].argmax(axis=1) == 1).all()
    assert priors.pairs[0].closer_than(8)[2, 14] > 0.5
    assert priors.pairs[0].closer_than(8)[8, 56] < 0.1


def test_a_chain_past_the_length_limit_is_read_in_windows(monkeypatch):
    lengths, channels = [], load_parameters("esm_mixture")["mixture"].shape[1]

    def embed(types):
        lengths.append(len(types))
        shapes = (len(types), 640), (len(types), 20), (len(types), len(types), channels)
        embedding, flat, attention = (np.zeros(shape, np.float32) for shape in shapes)
        return EsmFeatures(embedding, flat - np.log(20), attention)

    monkeypatch.setattr(predict, "LONGEST_WINDOW", 30)
    monkeypatch.setattr(predict, "_LEAST_OVERLAP", 10)
    priors = predict.priors_from(Target((UBIQUITIN,)), embed)
    assert set(lengths) == {30}
    for chances in (priors.profile, priors.secondary, priors.shape, priors.pairs[0].distances):
        np.testing.assert_allclose(chances.sum(axis=-1), 1, atol=1e-4)
    # Only the first window holds the first residue.
    alone = predict.priors_from(Target((UBIQUITIN[:30],)), embed)
    np.testing.assert_allclose(priors.pairs[0].distances[0], alone.pairs[0].distances[0], atol=1e-4)
    np.testing.assert_allclose(priors.secondary[0], alone.secondary[0], atol=1e-4)
    assert priors.pairs[0].closer_than(40)[0, 75] == 0
