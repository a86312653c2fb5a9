import gc
import time
import weakref

import pytest

from qa_gui.pipeline.explaining import explain_model, panel_of
from qa_gui.pipeline.headline import verdict
from qa_gui.pipeline.members import without_models
from qa_gui.pipeline.revise import with_settings
from qa_gui.pipeline.run import assess
from tests.small_pools import MODELS, OFFLINE, demo, write_dimers


@pytest.fixture(scope="module")
def dimers(tmp_path_factory):
    return assess([write_dimers(tmp_path_factory.mktemp("dimers"))], OFFLINE.replace(scores=("quality",)))


@pytest.fixture(scope="module")
def by_region():
    return with_settings(demo(), OFFLINE.replace(region="A:10-30"))


def test_a_complex_whose_chains_are_apart_loses_to_the_same_chains_bound(dimers):
    values = dimers.values
    assert values["chain_A"][2] == pytest.approx(values["chain_A"][0], abs=0.1)
    assert dimers.order.tolist() == [0, 1, 2]
    assert ((values["quality_low"] <= values["quality"]) & (values["quality"] <= values["quality_high"])).all()
    assert (values["p_best"].sum(), values["p_best"].argmin()) == (pytest.approx(1), 2)


def test_an_explanation_adds_up_to_the_value_in_the_table(dimers, by_region):
    for pool, extra in ((demo(), "pool"), (dimers, "pool"), (by_region, "region")):
        whole, residue = explain_model(pool, 1), explain_model(pool, 1, 20)
        total = whole.baseline + sum(reason.effect for reason in whole.reasons)
        assert total == pytest.approx(pool.values["quality"][1], abs=1e-3)
        assert residue.value == pytest.approx(pool.local["quality"][1, 20], abs=1e-3)
        assert extra in {reason.key for reason in whole.reasons}


def test_the_verdict_and_the_tooltip_say_what_quality_measures(dimers, by_region):
    assert "(quality 0." in verdict(demo()) and "expected GDT_TS" in demo().column("quality").description
    assert "GDT_TS" not in verdict(dimers) + verdict(by_region) + by_region.column("quality").description
    assert verdict(without_models(demo(), range(1, 6))).startswith("This model")


def test_a_pool_that_is_let_go_frees_its_priors_without_the_garbage_collector():
    demo()
    gc.disable()
    try:
        pool = assess(MODELS, OFFLINE)
        panel_of(pool)
        context = weakref.ref(pool.context)
        del pool
        deadline = time.monotonic() + 5  # the workers' threads end by themselves
        while context() is not None and time.monotonic() < deadline:
            time.sleep(0.01)
        assert context() is None
    finally:
        gc.enable()
