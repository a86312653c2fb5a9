import threading
import time

import pytest

from qa_gui.errors import InputError
from qa_gui.ui.jobs import Jobs


@pytest.fixture
def jobs(qtbot):
    jobs = Jobs(lambda error: pytest.fail(repr(error)))
    yield jobs
    jobs.close()
    qtbot.waitUntil(lambda: jobs.idle)


def until_cancelled(progress):
    while True:
        progress("Waiting", 0, 1)
        time.sleep(0.001)


def test_work_runs_on_another_thread_and_answers_on_this_one(jobs, qtbot):
    seen = []
    jobs.start("a", lambda _: threading.get_ident(), lambda worker: seen.extend([worker, threading.get_ident()]))
    qtbot.waitUntil(lambda: jobs.idle)
    assert seen[0] != seen[1] == threading.get_ident()


def test_only_the_latest_job_with_a_key_answers(jobs, qtbot):
    answers = []
    jobs.start("other key", lambda _: "other", answers.append)
    jobs.start("a", until_cancelled, answers.append)
    for number in range(20):
        jobs.start("a", lambda _, number=number: number, answers.append)
    qtbot.waitUntil(lambda: jobs.idle)
    assert set(answers) == {"other", 19}


def test_an_answer_already_on_its_way_is_dropped_by_cancel(jobs, qtbot):
    answers, threads = [], set(threading.enumerate())
    jobs.start("a", lambda _: jobs.callback("a", answers.append)("row"), answers.append)
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    jobs.cancel("a")
    qtbot.waitUntil(lambda: jobs.idle)
    assert answers == []


def test_an_error_goes_to_the_failure_handler(jobs, qtbot):
    def work(progress):
        raise InputError("bad file")

    errors = []
    jobs.start("a", work, pytest.fail, failed=errors.append)
    qtbot.waitUntil(lambda: jobs.idle)
    assert [str(error) for error in errors] == ["bad file"]
