import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from qa_gui import api
from qa_gui.cli.main import main
from qa_gui.pipeline import batch
from qa_gui.scores import priors
from tests.small_pools import FIXTURES, MODELS, NATIVE, copy_models, read_csv


@pytest.fixture
def root(tmp_path):
    for number in range(3):
        copy_models(tmp_path / "pools" / f"t{number}", MODELS[2 * number : 2 * number + 2])
    return tmp_path / "pools"


@pytest.fixture
def scored(monkeypatch):
    """The names of the pools that are scored in this process."""
    names, real = [], batch.assess_groups
    monkeypatch.setattr(
        batch, "assess_groups", lambda paths, *rest, **named: names.append(paths[0].name) or real(paths, *rest, **named)
    )
    return names


def run_batch(root, out, *words):
    return main(["batch", str(root), "--out", str(out), "--scores", "dfire", "--no-cache", *map(str, words)])


def test_a_batch_carries_on_past_a_pool_that_fails_and_its_output_opens(root, scored):
    (root / "t1 empty").mkdir()
    assert run_batch(root, root / "out") == 1
    rows = read_csv(root / "out" / "summary.csv")
    assert [row["status"] for row in rows] == ["done", "done", "failed", "done"]
    assert "no PDB" in rows[2]["error"]
    shutil.rmtree(root / "t1")
    assert api.table(api.load(root / "out" / "t1").groups[0])["model"][0] == rows[1]["best"] == "model_19.pdb.gz"


def test_an_export_that_the_scores_cannot_serve_stops_a_batch_before_it_starts(root, tmp_path, scored):
    assert run_batch(root, tmp_path / "out", "--export", "casp") == 1
    assert not scored
    assert not (tmp_path / "out").exists()


def test_a_pool_of_single_chains_fails_if_only_interfaces_are_scored(root, tmp_path):
    assert run_batch(root, tmp_path / "out", "--scores", "interface") == 1
    assert "two or more chains" in read_csv(tmp_path / "out" / "summary.csv")[0]["error"]


def test_a_stopped_batch_resumes_and_redoes_only_what_is_unfinished_or_changed(root, tmp_path, scored, monkeypatch):
    def interrupt_at_t1(path, text, real=batch.write_text):
        if path.parent.name == "t1":
            raise KeyboardInterrupt
        real(path, text)

    with monkeypatch.context() as patch:
        patch.setattr(batch, "write_text", interrupt_at_t1)
        assert run_batch(root, tmp_path / "out") == 130
    assert run_batch(root, tmp_path / "out") == 0
    assert scored == ["t0", "t1", "t1", "t2"]
    scored.clear()
    copy_models(root / "t0", MODELS[5:])
    (tmp_path / "out" / "t2" / "residues.csv").unlink()
    assert run_batch(root, tmp_path / "out") == 0
    assert scored == ["t0", "t2"]
    assert [row["models"] for row in read_csv(tmp_path / "out" / "summary.csv")] == ["3", "2", "2"]


def test_notes_survive_a_rerun_and_stay_with_their_own_pool_when_all_are_opened(root, tmp_path):
    copy_models(root / "t1", MODELS[:1])
    run_batch(root, tmp_path / "out")
    project, mark = tmp_path / "out" / "t0" / "project.decoylens", api.Mark(True, "mine")
    api.save(api.Project(api.load(project).groups, {"model_01.pdb.gz": mark}), project)
    run_batch(root, tmp_path / "out", "--seed", 1)
    opened = api.load(tmp_path / "out")
    assert opened.marks == {"t0/model_01.pdb.gz": mark}
    assert [(group.pool.label, group.settings.seed) for group in opened.groups] == [("t0", 1), ("t1", 1), ("t2", 1)]
    assert opened.groups[1].values["model"][0] == "t1/model_01.pdb.gz"


def test_a_pool_that_fails_leaves_no_old_results_but_its_notes_come_back_with_it(root, tmp_path):
    out, mark = tmp_path / "out", api.Mark(True, "mine")
    run_batch(root, out)
    project = out / "t0" / "project.decoylens"
    api.save(api.Project(api.load(project).groups, {"model_01.pdb.gz": mark}), project)
    for path in root.glob("t[01]/*"):
        path.write_text("")
    assert run_batch(root, out) == 1
    assert [path.name for path in out.glob("t[01]/*")] == ["stars_and_notes.json"]
    assert len(api.load(out).groups) == 1
    copy_models(root / "t0", MODELS[:2])
    run_batch(root, out)
    assert api.load(project).marks == {"model_01.pdb.gz": mark} and not list(out.glob("*/stars*"))


@pytest.fixture
def esm(monkeypatch):
    """Whether ESM-2 can be had at each next try. The builtin predictors stand in for it, under its name."""
    answers, predict = [], priors.predict_priors

    def weights(folder, progress):
        if not answers.pop(0):
            raise priors.EsmUnavailable("No network.")
        return Path("weights")

    def named(target, weights, *rest):
        return replace(predict(target, None, *rest), predictor="esm" if weights else "builtin")

    monkeypatch.setattr(priors, "esm_weights", weights)
    monkeypatch.setattr(priors, "predict_priors", named)
    return answers


def priors_of_batch(root, out):
    run_batch(root, out, "--scores", "ss_match")
    return [row["priors"] for row in read_csv(out / "summary.csv")]


def test_a_batch_rests_on_one_source_of_priors_even_when_it_is_resumed(root, tmp_path, esm):
    esm += [False, True, True, True]
    assert priors_of_batch(root, tmp_path / "out") == ["builtin"] * 3
    esm[:] = [True, True, False, True]
    assert priors_of_batch(root, tmp_path / "out") == ["ESM-2", "", "ESM-2"]
    esm[:] = [False]
    assert priors_of_batch(root, tmp_path / "out") == ["ESM-2", "", "ESM-2"]
    esm[:] = [True]
    assert priors_of_batch(root, tmp_path / "out") == ["ESM-2"] * 3


def test_results_that_rest_on_different_priors_are_not_opened_together(root, tmp_path, esm):
    esm += [True] * 4
    priors_of_batch(root, tmp_path / "out")
    api.save(api.rank(root / "t1", scores="ss_match", priors="builtin"), tmp_path / "out" / "t1" / "project")
    with pytest.raises(api.InputError, match="t1 cannot be opened with the other pools"):
        api.load(tmp_path / "out")
    assert {group.priors_source for group in api.load(tmp_path / "out", priors="builtin").groups} == {"builtin"}


def test_the_groups_of_one_run_rest_on_one_source_of_priors(esm):
    esm += [False, True]
    groups = api.load(MODELS[0], FIXTURES / "1a8o.pdb", scores="ss_match", cache=False).groups
    assert [group.priors_source for group in groups] == ["builtin"] * 2


def test_each_pool_can_have_its_own_native(root, tmp_path):
    for name in ("t0", "t1", "t2"):
        shutil.copy(NATIVE, tmp_path / f"{name}.pdb")
    assert run_batch(root, tmp_path / "out", "--native", tmp_path / "{pool}.pdb") == 0
    assert float(read_csv(tmp_path / "out" / "t1" / "ranking.csv")[0]["gdt_ts"]) > 0.9


@pytest.mark.parametrize("out", [".", "t0", "t0/results"])
def test_results_cannot_go_among_the_pools(root, out):
    before = set(root.rglob("*"))
    assert run_batch(root, root / out) == 1
    assert set(root.rglob("*")) == before


def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_machine(root, tmp_path):
    distributed = pytest.importorskip("distributed")
    assert run_batch(root, tmp_path / "here") == 0
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=0, processes=False, **local) as farm, distributed.Client(farm) as client:
        address = farm.scheduler_address
        options = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
        environment = os.environ | {"PYTHONPATH": str(FIXTURES.parents[1])}
        doomed = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        try:
            client.wait_for_workers(1, timeout=120)
            status = []
            words = root, tmp_path / "there", "--scheduler", address
            thread = threading.Thread(target=lambda: status.append(run_batch(*words)))
            thread.start()
            while thread.is_alive() and not any((tmp_path / "there").glob("*/ranking.csv")):
                thread.join(0.002)
        finally:
            doomed.kill()
            doomed.wait()
        assert not (tmp_path / "there" / "summary.csv").exists()
        farm.scale(1)
        thread.join()
    assert status == [0]
    for name in ("summary.csv", *(f"t{n}/{table}.csv" for n in range(3) for table in ("ranking", "residues"))):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()
