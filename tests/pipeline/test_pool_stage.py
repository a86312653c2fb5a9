import numpy as np

from qa_gui.dev.bench.pools import write_pool
from qa_gui.pipeline.revise import with_settings
from qa_gui.pipeline.run import assess
from tests.small_pools import MODELS, OFFLINE, assert_same_scores


def test_a_new_region_compares_no_models_again_and_equals_a_fresh_run():
    stages, settings = set(), OFFLINE.replace(region="10-30")
    revised = with_settings(assess(MODELS, OFFLINE), settings, lambda stage, *_: stages.add(stage))
    assert not any(stage.startswith("Comparing") for stage in stages)
    assert_same_scores(revised, assess(MODELS, settings))


def test_consensus_is_the_same_with_or_without_quality_in_a_pool_larger_than_the_references(tmp_path):
    pool = write_pool(tmp_path / "pool", 40, 80)
    whole, alone = (assess([pool], OFFLINE.replace(scores=scores)) for scores in (("quality",), ("consensus",)))
    np.testing.assert_allclose(whole.values["consensus"], alone.values["consensus"], atol=1e-5)
    np.testing.assert_allclose(whole.local["consensus"], alone.local["consensus"], atol=1e-5)
