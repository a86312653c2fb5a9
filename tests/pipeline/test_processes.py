import os
import subprocess
from concurrent.futures import wait
from dataclasses import replace

import pytest

from qa_gui.errors import Cancelled
from qa_gui.io import parsing
from qa_gui.pipeline import intake, processes, scoring
from qa_gui.pipeline.run import assess
from qa_gui.scores.quality import pooled as quality
from tests.small_pools import MODELS, NATIVE, OFFLINE, assert_same_scores, copy_models, demo

TWO_JOBS = replace(OFFLINE, jobs=2, native=NATIVE)


@pytest.fixture
def children(monkeypatch):
    """The processes that are started, as even a small pool now has them."""
    demo()
    started, real, offer = [], subprocess.Popen, processes.Crew._offer

    def once_ready(crew, work, bundle):
        wait([child.chore for child in crew._children])
        return offer(crew, work, bundle)

    monkeypatch.setattr(processes, "RESIDUES_A_PROCESS", 1)
    monkeypatch.setattr(intake, "_BYTES_A_BUNDLE", 10**5)
    monkeypatch.setattr(processes.Crew, "_offer", once_ready)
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


def test_a_child_reads_files_too_and_names_the_bad_ones_alike(children, monkeypatch, tmp_path):
    copy_models(tmp_path)
    (tmp_path / "a_bad.pdb").write_text("ATOM      1  CA  ALA A   1       1.000     nan   3.000\n")
    (tmp_path / "a_bad.cif").write_text("data_x\nloop_\n_atom_site.id\n'open")
    expected = assess([tmp_path], replace(OFFLINE, scores=("consensus",)))
    here, real = [], parsing._parse
    monkeypatch.setattr(parsing, "_parse", lambda *given: here.append(1) or real(*given))
    found = assess([tmp_path], replace(expected.settings, jobs=2))
    assert len(here) <= 4
    assert len(found.problems) == 2 and found.problems == expected.problems
    assert [(e.name, e.origin, e.digest) for e in found.entries] == [
        (e.name, e.origin, e.digest) for e in expected.entries
    ]


def _process_of(number):
    if number == 3:
        raise ValueError("three")
    return number, os.getpid()


def test_results_come_in_order_and_an_error_neither_hides_nor_ends_the_child(children):
    with processes.standing_by(TWO_JOBS, 1) as crew:
        with pytest.raises(ValueError, match="three"):
            list(crew.map(_process_of, range(4), lambda _: 0.5))
        numbers, pids = zip(*crew.map(_process_of, range(4, 500), lambda number: 1 / (1 + number % 7)), strict=True)
    assert numbers == tuple(range(4, 500))
    assert children[0].pid in pids


def test_work_that_cannot_be_sent_is_done_here(children):
    with processes.standing_by(TWO_JOBS, 1) as crew:
        assert list(crew.map(lambda number: -number, range(9), lambda _: 0.5)) == [-number for number in range(9)]


def test_a_large_pool_shows_one_scored_model_before_the_rest_are_begun(monkeypatch):
    monkeypatch.setattr(scoring, "_MANY_RESIDUES", 1)
    counts, steps = [], []
    found = assess(MODELS, TWO_JOBS, lambda *step: steps.append(step), lambda rows: counts.append(rows.scored.sum()))
    assert counts[:2] == [0, 1]
    assert [step[1:] for step in steps if step[0] == "Scoring models"][-1] == (len(MODELS), len(MODELS))
    assert_same_scores(found, demo(), tolerance=1e-6)
