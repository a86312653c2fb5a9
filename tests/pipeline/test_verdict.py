from dataclasses import replace

import numpy as np
import pytest

from qa_gui.pipeline.headline import verdict
from qa_gui.scores.steps import Output
from tests.small_pools import demo


def pool_with(top_quality, chances):
    quality = top_quality - 0.01 * np.arange(6)
    values = {"quality": quality, "quality_low": quality - 0.1, "quality_high": quality + 0.1}
    return demo().with_output("made_up", Output(values | {"p_best": np.array(chances)})).ranked()


@pytest.mark.parametrize(
    ("top_quality", "chances", "words"),
    [
        (0.85, [0.7, 0.2, 0.1, 0, 0, 0], ["accurate", "0.85 out of 1, likely 0.75 to 0.95", "best is 70%"]),
        (0.65, [0.2, 0.2, 0.2, 0.2, 0.1, 0.1], ["right fold", "top 3", "tie"]),
        (0.85, [0.52, 0.48, 0, 0, 0, 0], ["top 2", "tie"]),
        (0.25, [0.9, 0.1, 0, 0, 0, 0], ["Nothing in this pool looks good"]),
    ],
)
def test_it_tells_a_winner_from_a_tie_and_from_a_poor_pool(top_quality, chances, words):
    line = verdict(pool_with(top_quality, chances))
    assert all(word in line for word in words)


def test_the_quality_of_a_region_is_not_called_gdt_ts():
    pool = pool_with(0.3, [1, 0, 0, 0, 0, 0])
    line = verdict(replace(pool, settings=pool.settings.replace(region="A:5-9")))
    assert "lDDT-CA" in line
    assert "GDT_TS" not in line
