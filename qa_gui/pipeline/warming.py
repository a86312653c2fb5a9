"""Compiling or loading the kernels ahead of time, by assessing a small pool."""

from dataclasses import replace

import numpy as np

from qa_gui.io import Entry, read_model
from qa_gui.matching import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.plan import make_plan
from qa_gui.pipeline.runner import Runner
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress, silent
from qa_gui.scores import shipped_steps
from qa_gui.storage import resource_path
from qa_gui.structure import Target

_RESIDUES = 24
_warm: set[str] = set()


def warm_up(scores: tuple[str, ...] | None = None, progress: Progress = silent) -> None:
    """For the steps of these scores, or of all. A user's own steps never see the made-up pool."""
    settings = Settings(priors="builtin", scores=scores, cache=False)
    model = read_model(resource_path("demo", "native.pdb")).take(np.arange(_RESIDUES))
    models = {"one": model, "other": replace(model, xyz=model.xyz * np.float32(1.01))}
    pool = Pool(Target((model.sequence,)), tuple(Entry(*each) for each in models.items()))
    plan = {name: step for name, step in make_plan(settings, pool).items() if name in shipped_steps()}
    if plan.keys() - _warm:
        with LocalExecutor(1) as executor:
            Runner(executor, progress).complete(Assessment.unscored(pool, settings), plan)
        _warm.update(plan)
