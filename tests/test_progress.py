from qa_gui import api
from qa_gui.progress import Pace
from tests.small_pools import MODELS


def test_the_time_left_follows_the_recent_pace_and_forgets_a_slow_start():
    now = [0]
    pace, texts = Pace(lambda: now[0]), []
    for now[0] in range(61):
        texts.append(pace.describe("Scoring", max(now[0] - 10, 0), 170))
    assert texts[0] == texts[10] == "Scoring: 0%"
    assert texts[-1] == "Scoring: 29%, about 2 min left"
    assert pace.describe("Saving", 1, 10) == "Saving: 10%"
    assert pace.describe("Connecting", 0, 0) == "Connecting…"


def test_a_pool_has_one_bar_that_never_goes_back():
    reports = []
    api.rank(MODELS, priors="builtin", progress=lambda *report: reports.append(report))
    shares = [done / total for _, done, total in reports]
    assert shares == sorted(shares) and shares[0] < 0.1 and 0.8 < shares[-1] <= 1
    assert len({stage for stage, _, _ in reports}) > 3
