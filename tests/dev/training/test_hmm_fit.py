import shutil

import numpy as np
import pytest

from qa_gui.dev.training import hmm
from qa_gui.dev.training.pools import LabelledPool
from qa_gui.progress import silent
from tests.small_pools import MODELS, NATIVE, copy_models, demo


@pytest.fixture
def background(tmp_path, monkeypatch):
    """Fits on one pool for each (set, models, has a native), and gives the offsets that were saved, if any."""

    def fit(*sets):
        pools, saved = [], {}
        for name, models, has_native in sets:
            folder = copy_models(tmp_path / name / "pool" / "models", models).parent
            (folder / "truth.tsv").write_text("model\tgdt_ts\n" + "".join(f"{path.name}\t0.5\n" for path in models))
            if has_native:
                shutil.copy(NATIVE, folder / "native.pdb")
            pools.append(LabelledPool(folder, demo().target.sequences[0], len(models), [], 0, 1))
        monkeypatch.setattr(hmm, "labelled_pools", lambda *given: pools)
        monkeypatch.setattr(hmm, "cached_context", lambda *given: demo().context)
        monkeypatch.setattr(hmm, "save_parameters", lambda name, arrays: saved.update(arrays))
        hmm.fit_background(None, silent)
        return saved.get("offsets")

    return fit


def test_the_local_score_is_fitted_on_the_pools_that_have_a_native(background):
    alone = background(("mine", MODELS[:2], True))
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(background(("cameo", MODELS[:2], True), ("no_native", MODELS[2:4], False)), alone)


def test_the_local_score_keeps_its_offsets_where_no_pool_has_a_native(background):
    assert background(("mine", MODELS[:2], False)) is None
