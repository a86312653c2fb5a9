import subprocess
from dataclasses import replace

import pytest

from qa_gui.assessment import processes, scoring
from qa_gui.assessment.run import assess
from qa_gui.errors import Cancelled
from qa_gui.ranking import quality
from tests.small_pools import MODELS, NATIVE, OFFLINE, assert_same_scores, demo

TWO_JOBS = replace(OFFLINE, jobs=2, native=NATIVE)


@pytest.fixture
def children(monkeypatch):
    """The processes that are started, as even a small pool now has them."""
    demo()
    started, real = [], subprocess.Popen
    monkeypatch.setattr(processes, "RESIDUES_A_PROCESS", 1)
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **more: started.append(real(*words, **more)) or started[-1])
    return started


@pytest.fixture
def measured_here(monkeypatch, children):
    models, real = [], scoring.Subject
    monkeypatch.setattr(scoring, "Subject", lambda model, context: models.append(model) or real(model, context))
    return models


def test_a_child_process_gives_the_same_scores_and_ends_with_the_work(children, measured_here):
    found = assess(MODELS, TWO_JOBS)
    assert_same_scores(found, demo(), tolerance=1e-6)
    assert (found.values["gdt_ts"] > 0).all()
    assert len(measured_here) < len(MODELS)
    assert [child.poll() is not None for child in children] == [True]


def test_the_models_of_a_child_that_dies_are_measured_here(children, measured_here):
    found = assess(MODELS, TWO_JOBS, lambda *step: children and children[0].kill())
    assert_same_scores(found, demo(), tolerance=1e-6)
    assert (len(measured_here), found.problems) == (len(MODELS), ())


def test_cancel_ends_the_children(children):
    def cancel(*step):
        if children:
            raise Cancelled

    with pytest.raises(Cancelled):
        assess(MODELS, TWO_JOBS, cancel)
    assert [child.poll() is not None for child in children] == [True]


def test_one_child_serves_every_stage(children, monkeypatch):
    here, real = [], quality.ChainPanel.evidence
    monkeypatch.setattr(quality.ChainPanel, "evidence", lambda *given: here.append(1) or real(*given))
    assess(MODELS, TWO_JOBS)
    assert len(here) < len(MODELS)
    assert len(children) == 1
