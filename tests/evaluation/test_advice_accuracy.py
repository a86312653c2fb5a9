from dataclasses import replace

import numpy as np
import pytest

from qa_gui.evaluation.advice_accuracy import judge_advice, summarise
from qa_gui.io.parsing import read_model
from qa_gui.refine.advice import Action, Advice, Segment
from tests.small_pools import NATIVE


def test_flagging_the_displaced_stretch_and_mending_it_is_judged_perfect():
    native = read_model(NATIVE)
    xyz = native.xyz.copy()
    xyz[30:38] += 10
    segment = Segment(30, 38, "", 0.2, False, (), Action.REBUILD, (), None)
    advice = Advice(0, replace(native, xyz=xyz), np.ones(72), (segment,), native)
    right, idle = judge_advice(advice, native), judge_advice(replace(advice, segments=(), hybrid=None), native)
    assert (right.precision, right.recall, right.coverage) == pytest.approx((1, 1, 8 / 62))
    summary = summarise([right, idle])
    assert (summary["offered"], summary["improved"], summary["recall"]) == (0.5, 1, 0.5)
    assert summary["gain"] == right.gain > 0.05
