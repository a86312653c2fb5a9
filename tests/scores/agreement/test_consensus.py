from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qa_gui.io.entry import Entry
from qa_gui.matching.pool import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.members import updated
from qa_gui.scores.agreement.consensus import FAMILY_VOTES, References
from qa_gui.structure.comparison import compare, lddt
from tests.small_pools import OFFLINE, demo


@pytest.fixture(scope="module")
def models():
    return [entry.model for entry in demo().entries]


def consensus_of(target, models):
    pool = Pool(target, tuple(Entry(str(number), model) for number, model in enumerate(models)))
    found = updated(Assessment.unscored(pool, OFFLINE.replace(scores="consensus")))
    return SimpleNamespace(totals=found.values["consensus"], residues=found.local["consensus"])


def test_agreement_is_lddt_and_follows_gdt(models):
    target, partial = demo().target, models[0].take(np.arange(10, 60))
    others = [*models[1:], models[2].take(np.arange(30))]
    references = References(np.array([target.spread(other, other.ca) for other in others]))
    for model in (models[3], partial):
        agreement = references.compare(target.spread(model, model.ca))
        for other, local, fitted in zip(others, agreement.local, agreement.fitted, strict=True):
            np.testing.assert_allclose(local[model.position], np.nan_to_num(lddt(model, other).residues), atol=0.01)
            assert fitted.sum() / len(other) == pytest.approx(compare(model, other).gdt_ts, abs=0.12)


def test_turned_and_shaken_copies_of_a_model_share_a_few_votes(models):
    target, rng = demo().target, np.random.default_rng(0)
    before = consensus_of(target, models).totals
    odd = models[before.argmin()]
    turns = Rotation.random(20, rng=rng).as_matrix()
    copies = [replace(odd, xyz=((odd.xyz + rng.normal(0, 0.1, odd.xyz.shape)) @ turn).astype("f4")) for turn in turns]
    few, many = (consensus_of(target, models + copies[:count]).totals[before.argmin()] for count in (FAMILY_VOTES, 20))
    # With a vote each, the twenty would lift it to about 0.9.
    assert many == pytest.approx(few, abs=0.01)
    assert consensus_of(target, models + [odd] * 20).totals[before.argmin()] == pytest.approx(before.min(), abs=1e-4)


def test_a_trimmed_copy_is_a_copy(models):
    target = demo().target
    references = References(np.array([target.spread(model, model.ca) for model in models[:2]]))
    trimmed = models[0].take(np.arange(15, 70))
    np.testing.assert_allclose(references.compare(target.spread(trimmed, trimmed.ca)).likeness, [1, 0], atol=0.01)


def test_one_structure_has_no_consensus(models):
    assert np.isnan(consensus_of(demo().target, models[:1] * 3).totals).all()
