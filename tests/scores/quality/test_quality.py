from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.pipeline.explaining import explain_model
from qa_gui.pipeline.members import with_models
from qa_gui.pipeline.run import assess
from qa_gui.progress import silent
from qa_gui.scores.quality import evidence
from qa_gui.scores.quality.distance_evidence import distance_evidence, distance_table
from qa_gui.scores.quality.pooled import Panel, as_candidate
from qa_gui.scores.quality.single import estimate_single
from qa_gui.scores.subject import Subject
from qa_gui.sequence.priors import DISTANCE_BINS, DISTANCE_EDGES, PairPriors
from qa_gui.structure.comparison import compare, lddt
from qa_gui.structure.residues import CA, CB, SLOTS
from tests.small_pools import FIXTURES, NATIVE, OFFLINE, demo


@pytest.fixture(scope="module")
def truth():
    return [compare(entry.model, read_model(NATIVE)) for entry in demo().entries]


def best_model():
    return demo().entries[demo().order[0]].model


def single(model):
    return estimate_single(Subject(model, demo().context))


@pytest.mark.parametrize("name", ["quality", "quality_single"])
def test_estimates_follow_the_truth(name, truth):
    assert np.corrcoef(demo().values[name], [true.gdt_ts for true in truth])[0, 1] > 0.8
    assert np.corrcoef(demo().local[name].ravel(), np.ravel([true.residue_lddt for true in truth]))[0, 1] > 0.6


def test_intervals_hold_the_estimate_and_chances_sum_to_one():
    values = demo().values
    assert (np.diff([values[name] for name in ("quality_low", "quality", "quality_high")], axis=0) > 0).all()
    assert values["p_best"].sum() == pytest.approx(1)
    assert values["p_best"][demo().order[-1]] < 0.02


def test_an_experimental_structure_alone_scores_high():
    alone = assess([FIXTURES / "1a7g.pdb"], OFFLINE)
    assert alone.values["quality"][0] > 0.7
    assert alone.values["p_best"][0] == 1


def test_fifty_copies_do_not_lift_a_bad_model():
    worst, rng = demo().order[-1], np.random.default_rng(0)
    bad = demo().entries[worst].model
    shifts = rng.normal(0, 0.1, (50, len(bad), 1, 3)).astype(np.float32)
    copies = {
        f"copy {k}": replace(bad, xyz=(bad.xyz + shift) * bad.present[..., None]) for k, shift in enumerate(shifts)
    }
    flooded = with_models(demo(), copies, silent)
    assert flooded.values["quality"][worst] < demo().values["quality"][worst] + 0.02
    assert flooded.order[0] < len(demo())


@pytest.mark.parametrize("kept", [np.arange(SLOTS) < CB, np.arange(SLOTS) == CA], ids=["backbone", "CA only"])
def test_models_without_side_chains_are_judged_on_what_they_have(kept, truth):
    models = [entry.model for entry in demo().entries]
    totals = [single(replace(m, xyz=m.xyz * kept[:, None], present=m.present & kept)).total for m in models]
    assert np.corrcoef(totals, [true.gdt_ts for true in truth])[0, 1] > 0.7


def test_leaving_out_the_worst_residues_does_not_gain():
    for entry, local, total in zip(
        demo().entries, demo().local["quality"], demo().values["quality_single"], strict=True
    ):
        assert single(entry.model.take(local > np.quantile(local, 0.2))).total < total


def test_the_predictors_confidence_counts():
    context, model = demo().context, best_model()

    def judged(level):
        plddt = np.linspace(level - 0.03, level + 0.03, len(model))
        alone = as_candidate(context.target, model, single(model).residues, single(model).placed, plddt)
        return Panel(context, [alone]).judge(Subject(model, context), plddt)[0]

    assert judged(0.4) + 0.05 < judged(0.95)


@pytest.mark.parametrize("position", [None, 30])
def test_the_reasons_add_up_to_the_estimate(position):
    worst = demo().order[-1]
    why = explain_model(demo(), worst, position)
    expected = demo().values["quality"][worst] if position is None else demo().local["quality"][worst, position]
    assert why.baseline + sum(reason.effect for reason in why.reasons) == pytest.approx(expected, abs=2e-3)
    assert why.value < why.baseline


def test_with_certain_distances_the_expected_lddt_is_the_true_one():
    native, model = read_model(NATIVE), demo().entries[0].model
    bins = np.digitize(np.linalg.norm(native.ca[:, None] - native.ca, axis=-1), DISTANCE_EDGES)
    table = distance_table(PairPriors(np.eye(DISTANCE_BINS, dtype=np.float32)[bins], bins * 0.0))
    expected = distance_evidence(model.ca, model.position, table, np.ones(len(model), np.float32))[:, 3]
    assert np.corrcoef(expected, lddt(model, native).residues)[0, 1] > 0.97


def test_a_feature_cannot_be_added_without_counting_it(monkeypatch):
    subject = Subject(best_model(), demo().context)
    monkeypatch.setattr(evidence, "_geometry", lambda given, real=evidence._geometry: np.tile(real(given), 2))
    with pytest.raises(AssertionError, match="MODEL_FEATURES"):
        evidence.chain_evidence(subject)
