from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.entry import Entry
from qa_gui.io.parsing import read_model
from qa_gui.matching.pool import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.explaining import explain_model, pair_errors
from qa_gui.pipeline.members import updated, with_models
from qa_gui.pipeline.run import assess
from qa_gui.progress import silent
from qa_gui.scores.quality.distance_evidence import distance_evidence
from qa_gui.scores.quality.order import expected_order, ordered_mean
from qa_gui.scores.quality.single import estimate_single
from qa_gui.scores.subject import Context, Subject
from qa_gui.sequence.predict import predict_priors
from qa_gui.sequence.priors import DISTANCE_BINS, DISTANCE_EDGES, PairPriors
from qa_gui.structure.comparison import compare, lddt
from qa_gui.structure.residues import CA, CB, SLOTS
from qa_gui.structure.target import Target
from tests.small_pools import FIXTURES, NATIVE, OFFLINE, demo


@pytest.fixture(scope="module")
def truth():
    return [compare(entry.model, read_model(NATIVE)) for entry in demo().entries]


def best_model():
    return demo().entries[demo().order[0]].model


def single(model):
    placed = estimate_single(Subject(model, demo().context)).structure[:, 1]
    return ordered_mean(demo().context, demo().target.spread(model, placed))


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
    totals = [single(replace(m, xyz=m.xyz * kept[:, None], present=m.present & kept)) for m in models]
    assert np.corrcoef(totals, [true.gdt_ts for true in truth])[0, 1] > 0.7


def test_the_predictors_confidence_counts():
    subject = Subject(best_model(), demo().context)
    low, high = (np.linspace(level - 0.03, level + 0.03, len(subject.model)) for level in (0.4, 0.95))
    assert estimate_single(subject, low).alone[:, 0].mean() + 0.05 < estimate_single(subject, high).alone[:, 0].mean()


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
    pairs = PairPriors.from_maps(np.eye(DISTANCE_BINS, dtype=np.float32)[bins], bins * 0.0)
    found = distance_evidence(model.ca, model.position, pairs, np.ones(len(model), np.float32), model.position // 3)
    assert np.corrcoef(found.residues[:, 0], lddt(model, native).residues)[0, 1] > 0.95


def test_pair_errors_show_a_part_that_is_torn_away():
    model = best_model()
    moved = np.arange(len(model)) >= len(model) // 2
    torn = replace(model, xyz=(model.xyz + np.float32(25) * moved[:, None, None]) * model.present[..., None])
    pool = with_models(demo(), {"torn": torn}, silent)
    whole, apart = pair_errors(pool, demo().order[0]), pair_errors(pool, len(pool) - 1)
    across = moved[:, None] != moved
    assert apart[across].mean() > 1.5 * max(apart[~across].mean(), whole[across].mean())
    assert not apart.diagonal().any()


def test_a_long_floppy_tail_is_known_from_the_sequence():
    native = read_model(FIXTURES / "1a7g.pdb")
    tail = "GSPQSSGSEDSKPSQGTSPSQEGSGKSPAESSQDGSTPSGQKESSGPSQA"
    target = Target((native.sequence + tail,))
    ordered = expected_order(Context(target, {"priors": predict_priors(target, None)}))
    assert ordered[len(native) + 10 :].mean() < 0.5 < 0.85 < ordered[5 : len(native) - 5].mean()


def test_disorder_is_likelier_where_no_model_is_confident():
    def disorder(*levels):
        plddts = [np.where(np.arange(len(best_model())) < 45, 95, level).astype(np.float32) for level in levels]
        entries = [Entry(str(k), replace(best_model(), b_column=b), b_kind="plddt") for k, b in enumerate(plddts)]
        pool = Assessment.unscored(Pool(demo().target, tuple(entries)), OFFLINE.replace(scores="quality"))
        return updated(pool).local["disorder"][0, 50:].mean()

    assert disorder(30, 92) < 0.05 and disorder(30, 35) > 5 * disorder(30, 92)
