"""Ways to make a model look better than it is, or a good one worse, that must not work."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.entry import Entry
from qa_gui.io.parsing import read_model
from qa_gui.matching.pool import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.explaining import explain_model
from qa_gui.pipeline.headline import verdict
from qa_gui.pipeline.members import updated
from qa_gui.structure.residues import CA, CB, SLOTS
from qa_gui.structure.target import Target
from tests.small_pools import NATIVE, OFFLINE, demo


def ranked(models, plddts=None):
    """plddts: by the model's index."""
    entries = [Entry(f"model {k}", model) for k, model in enumerate(models)]
    for k, plddt in (plddts or {}).items():
        entries[k] = Entry(entries[k].name, replace(models[k], b_column=100 * plddt), b_kind="plddt")
    pool = Pool(Target((max(models, key=len).sequence,)), tuple(entries))
    return updated(Assessment.unscored(pool, OFFLINE.replace(scores="quality")))


def with_xyz(model, xyz):
    return replace(model, xyz=(xyz * model.present[..., None]).astype(np.float32))


@pytest.fixture(scope="module")
def models():
    """The best first."""
    return [demo().entries[index].model for index in demo().order]


@pytest.mark.parametrize("kept", [np.arange(SLOTS) < CB, np.arange(SLOTS) == CA], ids=["backbone", "CA only"])
def test_stripping_atoms_does_not_gain(kept, models):
    stripped = [replace(model, xyz=model.xyz * kept[:, None], present=model.present & kept) for model in models]
    values = ranked(models + stripped).values
    for name in ("quality", "quality_single"):
        whole, bare = values[name].reshape(2, -1)
        assert (bare <= whole + 0.002).all()


@pytest.mark.parametrize("share", [0.05, 0.2])
def test_leaving_out_the_worst_residues_does_not_gain(share, models):
    tracks = demo().local["quality"][demo().order]
    trimmed = [model.take(local > np.quantile(local, share)) for model, local in zip(models, tracks, strict=True)]
    values = ranked(models + trimmed).values
    whole, cut = values["quality"].reshape(2, -1)
    assert (cut < whole + 0.01).all()
    # Without ESM-2's contacts, what is left of a wrong fold can look better by itself.
    whole, cut = values["quality_single"].reshape(2, -1)[:, whole > 0.5]
    assert (cut < whole).all()


@pytest.mark.parametrize("company", [1, 6])
def test_deleting_a_low_plddt_does_not_gain(company, models):
    low = np.linspace(0.25, 0.4, len(models[0]), dtype=np.float32)
    told, untold = (ranked(models[:company], plddts).values["quality"][0] for plddts in ({0: low}, None))
    assert untold <= told + 0.002


def test_a_boast_does_not_put_a_poor_model_first(models):
    boast = np.linspace(0.94, 0.98, len(models[-1]), dtype=np.float32)
    assert ranked(models, {5: boast}).order[0] != 5


def test_poor_company_does_not_sink_a_good_model(models):
    alone, beside = (ranked(pool).values["quality"][0] for pool in (models[:1], [models[0], *models[-2:]]))
    assert beside > alone - 0.03


def test_a_mirror_image_and_a_torn_model_lose_much(models):
    best, half = models[0], np.arange(len(models[0])) > len(models[0]) / 2
    damaged = [with_xyz(best, best.xyz * [-1, 1, 1]), with_xyz(best, best.xyz + 20 * half[:, None, None])]
    whole, *_, mirrored, torn = ranked(models + damaged).values["quality"]
    assert mirrored < 0.7 * whole and torn < 0.8 * whole


def every_residue_d(model):
    """Each side chain is reflected in the plane of its N, CA and C."""
    normal = np.cross(model.xyz[:, 0] - model.ca, model.xyz[:, 2] - model.ca)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    heights = np.einsum("nsx,nx->ns", model.xyz - model.ca[:, None], normal) * (np.arange(SLOTS) >= CB)
    return with_xyz(model, model.xyz - 2 * heights[..., None] * normal[:, None])


def side_chains_inwards(model):
    inwards = model.ca.mean(axis=0) - model.ca
    return with_xyz(model, model.xyz + 0.4 * inwards[:, None] * (np.arange(SLOTS) > CB)[:, None])


@pytest.mark.parametrize(("spoil", "words"), [(every_residue_d, "mirrored centres"), (side_chains_inwards, "clashes")])
def test_impossible_geometry_is_not_first_and_the_verdict_names_it(spoil, words, models):
    pool = ranked([spoil(read_model(NATIVE)), *models])
    assert pool.values["quality"][0] < np.median(pool.values["quality"])
    assert "model 0 has impossible geometry" in verdict(pool) and words in verdict(pool)
    assert min(explain_model(pool, 0).reasons, key=lambda reason: reason.effect).key == "impossible"


def test_three_residues_are_not_called_accurate(models):
    line = verdict(ranked([replace(models[0].take(np.arange(3)), position=np.arange(3, dtype=np.int32))]))
    assert "no fold to judge" in line and "accurate" not in line


def test_a_copy_of_the_leader_does_not_make_a_tie(models):
    pool = [models[0], *models[-2:]]
    turned = with_xyz(models[0], models[0].xyz[..., [1, 2, 0]] + 3)
    assert "It leads," in verdict(ranked(pool))
    assert "It leads with its copy" in verdict(ranked([*pool, turned]))


def test_an_experimental_structure_scores_high_and_leads_without_a_b_column(models):
    values = ranked([read_model(NATIVE), *models]).values
    assert values["quality_single"].argmax() == 0 and values["quality_single"][0] > 0.88
    assert values["quality"][0] > values["quality"].max() - 0.01


def test_no_model_is_told_the_opposite_of_its_consensus():
    consensus = demo().values["consensus"]
    for index, value in enumerate(consensus):
        (reason,) = (reason for reason in explain_model(demo(), index).reasons if reason.key == "pool")
        assert ("It differs from the rest" if value >= np.median(consensus) else "agree with it") not in reason.sentence
