import gzip
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from qa_gui.pipeline import cache, run
from qa_gui.pipeline.run import assess
from qa_gui.scores import priors
from qa_gui.sequence.download import EsmUnavailable
from tests.small_pools import MODELS, OFFLINE, assert_same_scores, copy_models, demo

CACHED = OFFLINE.replace(cache=True, scores=("dfire",))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DECOYLENS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "results"


@pytest.fixture
def pool(tmp_path):
    return [copy_models(tmp_path / "pool", MODELS[:2])]


@pytest.fixture
def readings(monkeypatch, folder):
    calls, real = [], run.read_paths
    monkeypatch.setattr(run, "read_paths", lambda *given, **named: calls.append(1) or real(*given, **named))
    return calls


def test_a_cached_pool_reopens_whole_without_being_read(readings):
    assess(MODELS, OFFLINE.replace(cache=True))
    readings.clear()
    again = assess(MODELS, OFFLINE.replace(cache=True, jobs=2))
    assert not readings
    assert_same_scores(again, demo(), tolerance=1e-6)
    assert (again.sampled_ranks(0) == demo().sampled_ranks(0)).all()
    assert again.settings.jobs == 2


def test_an_edit_that_keeps_a_files_size_and_time_is_seen(tmp_path, folder):
    path = tmp_path / "model.pdb"
    text = gzip.decompress(MODELS[0].read_bytes()).decode()
    path.write_text(text)
    before, status = assess([path], CACHED), path.stat()
    line = text.splitlines()[200]
    path.write_text(text.replace(line, line[:30] + f"{float(line[30:38]) + 2:8.3f}" + line[38:]))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert assess([path], CACHED).values["dfire"] != before.values["dfire"]


def test_another_file_setting_table_or_release_is_scored_afresh(pool, readings, tmp_path, monkeypatch):
    table = tmp_path / "mine.csv"
    for value in (1, 2):
        table.write_text(f"model,mine\nmodel_01.pdb.gz,{value}\n")
        assert assess(pool, CACHED.replace(columns=table)).values["mine"][0] == value
    assess(pool, CACHED)
    copy_models(pool[0], MODELS[2:3])
    assert len(assess(pool, CACHED)) == 3
    monkeypatch.setattr(cache, "fingerprint", lambda settings: "later")
    assess(pool, CACHED)
    assert len(readings) == 5


def test_the_rows_of_a_new_pool_do_not_wait_for_its_files_to_be_hashed(pool, folder, monkeypatch):
    events, real = [], cache._content
    monkeypatch.setattr(cache, "_content", lambda file: events.append("hash") or real(file))
    assess(pool, CACHED, on_rows=lambda _: events.append("rows"))
    assert (events[0], events.count("hash")) == ("rows", 2)


def test_a_file_that_changes_during_scoring_is_not_cached(pool, folder):
    assess(pool, CACHED, on_rows=lambda snapshot: (pool[0] / MODELS[0].name).write_bytes(MODELS[3].read_bytes()))
    assert not list(folder.glob("*"))


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:9000] + b"x" + data[9001:]])
def test_a_damaged_cache_is_rebuilt(pool, folder, readings, damage):
    expected = assess(pool, CACHED)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    for _ in range(2):
        assert_same_scores(assess(pool, CACHED), expected, tolerance=0)
    assert len(readings) == 2


def test_a_cache_that_cannot_be_written_is_harmless(pool, folder):
    folder.parent.write_text("a file in the folder's place")
    assert len(assess(pool, CACHED)) == 2


def test_no_cache_leaves_nothing(pool, folder):
    assess(pool, CACHED.replace(cache=False))
    assert not folder.exists()


def test_past_its_limit_the_cache_drops_what_was_used_longest_ago(pool, folder, readings, monkeypatch):
    assess(pool, CACHED)
    (oldest,) = folder.iterdir()
    os.utime(oldest, (0, 0))
    monkeypatch.setattr(cache, "LIMIT", 2.5 * oldest.stat().st_size)
    monkeypatch.setattr(cache, "_BYTES_A_RESIDUE", 1)
    for seed in (1, 2):
        assess(pool, CACHED.replace(seed=seed))
    assert len(list(folder.iterdir())) == 2
    assert not oldest.exists()


def test_two_runs_at_once_agree_and_leave_one_sound_file(pool, folder, readings):
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: assess(pool, CACHED), range(2))
    readings.clear()
    assert_same_scores(second, first, tolerance=0)
    assert_same_scores(assess(pool, CACHED), first, tolerance=0)
    assert (len(list(folder.iterdir())), readings) == (1, [])


def test_a_chain_is_predicted_once_for_all_its_pools(folder, monkeypatch):
    assess(MODELS[:1], CACHED.replace(scores=("cheng",)))
    monkeypatch.setattr(priors, "predict_priors", pytest.fail)
    assert_same_scores(assess(MODELS, OFFLINE.replace(cache=True)), demo(), tolerance=1e-6)


def test_a_result_made_without_esm_is_reused_until_esm_can_be_had(pool, readings, monkeypatch):
    def unavailable(folder, progress):
        raise EsmUnavailable("There is no network")

    predicted, real = [], priors.predict_priors
    monkeypatch.setattr(
        priors, "predict_priors", lambda target, weights, *more: predicted.append(weights) or real(target, None)
    )
    monkeypatch.setattr(priors, "esm_weights", unavailable)
    settings = CACHED.replace(priors="esm", scores=("cheng",))
    assert assess(pool, settings).notes == assess(pool, settings).notes != ()
    monkeypatch.setattr(priors, "esm_weights", lambda folder, progress: pool[0])
    assert assess(pool, settings).notes == assess(pool, settings).notes == ()
    assert (predicted, len(readings)) == ([None, pool[0]], 1)
