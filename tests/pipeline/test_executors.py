import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from qa_gui.errors import Cancelled
from qa_gui.pipeline import executors
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import ClusterExecutor, LocalExecutor
from qa_gui.pipeline.intake import read_paths
from qa_gui.pipeline.runner import Runner
from qa_gui.progress import silent
from tests.small_pools import FIXTURES, MODELS, OFFLINE, assert_same_scores, copy_models, demo


@pytest.fixture
def executor():
    """With one worker process, which is ready."""
    with LocalExecutor(2) as executor:
        executor.expect(1000)
        executor._processes[0].chore.result()
        yield executor


def workers():
    children = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if "LokyProcess" in " ".join(child.cmdline())]


def answers(executor, work, items, tick=int, **more):
    return [answer for _, answer in sorted(executor.map(work, items, tick, **more))]


def test_threads_and_processes_share_the_work_and_give_the_same_scores(executor):
    assert len(set(answers(executor, lambda _: time.sleep(0.01) or os.getpid(), range(20)))) == 2
    assert_same_scores(Runner(executor).update(Assessment.unscored(demo().pool, OFFLINE)), demo(), tolerance=1e-6)


def test_a_cluster_gives_the_same_scores():
    distributed = pytest.importorskip("distributed")
    local = distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    )
    with local, ClusterExecutor(local.scheduler_address) as cluster:
        assert_same_scores(Runner(cluster).update(Assessment.unscored(demo().pool, OFFLINE)), demo(), tolerance=1e-6)


def test_a_process_reads_files_too_and_names_the_bad_ones_alike(executor, tmp_path):
    (copy_models(tmp_path) / "a_bad.pdb").write_text("ATOM      1  CA  ALA A   1       1.000     nan   3.000\n")
    (shared,) = read_paths([tmp_path], OFFLINE, executor, silent)
    with LocalExecutor(1) as alone:
        (expected,) = read_paths([tmp_path], OFFLINE, alone, silent)
    assert [(entry.name, entry.digest) for entry in shared.entries] == [(e.name, e.digest) for e in expected.entries]
    assert len(shared) == len(MODELS)
    assert shared.problems == expected.problems != ()


def test_the_work_of_a_killed_process_is_done_again_and_that_is_said(executor, caplog):
    victims = workers()

    def kill():
        while victims:
            victims.pop().kill()

    assert answers(executor, abs, range(-30, 0), kill) == list(range(30, 0, -1))
    assert "died" in caplog.text


def test_an_item_that_kills_every_process_is_lost_alone(executor):
    parent = os.getpid()

    def work(number):
        if number == 0 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert answers(executor, work, range(9), lost=lambda item, error: -1) == [-1, *range(1, 9)]


def test_work_that_cannot_be_sent_is_done_here_and_that_is_said(executor, caplog):
    lock = threading.Lock()
    assert answers(executor, lambda number: lock and -number, range(9)) == [-number for number in range(9)]
    assert "failed" in caplog.text


def test_an_error_in_the_work_reaches_the_caller(executor):
    with pytest.raises(ZeroDivisionError):
        answers(executor, lambda number: 1 / number, range(9))


def test_cancel_ends_the_processes_in_the_middle_of_their_work():
    def cancel():
        if next(ticks):
            raise Cancelled

    ticks, parent = iter([False, True]), os.getpid()
    with pytest.raises(Cancelled), LocalExecutor(2) as executor:
        executor.expect(1000)
        executor._processes[0].chore.result()
        answers(executor, lambda _: time.sleep(0 if os.getpid() == parent else 1000), range(9), cancel)
    assert not workers()


def test_there_are_no_more_processes_than_the_memory_holds(monkeypatch):
    monkeypatch.setattr(executors, "_PROCESS_BYTES", psutil.virtual_memory().available // 5)
    with LocalExecutor(16) as executor:
        executor.expect(1000)
        assert len(executor._processes) == 2


def test_a_process_ends_with_a_parent_that_is_killed_and_a_script_runs_only_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom qa_gui.pipeline.executors import LocalExecutor\nprint('start', flush=True)\n"
        "executor = LocalExecutor(2)\nexecutor.expect(1000)\n"
        "print(executor._processes[0].call(os.getpid).result(), flush=True)\nos.kill(os.getpid(), 9)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(FIXTURES.parents[1])}
    # The output ends only when the child, which shares it, has ended too.
    lines = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, timeout=60).stdout
    assert lines.split()[0] == "start"
    assert len(lines.split()) == 2
