import re
import shutil
from itertools import islice

import pytest

from qa_gui.cli.main import main
from qa_gui.dev.bench import features, jobs, peers, screens
from qa_gui.dev.bench.features import command_lines, trials
from qa_gui.dev.bench.pools import repeated, write_pool
from qa_gui.dev.bench.rows import Row
from qa_gui.matching.pools import read_pools
from qa_gui.pipeline.run import assess
from tests.small_pools import MODELS, OFFLINE, demo


def row(output, start):
    (line,) = [line for line in output.splitlines() if line.startswith(start)]
    return line


def test_a_missing_peer_is_named_and_the_others_are_timed(tmp_path, monkeypatch, capsys):
    demo()
    for path in MODELS[:3]:
        shutil.copy(path, tmp_path)
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "voronota-voromqa" else which(name))
    monkeypatch.setattr(peers, "cached_weights", lambda: None)
    assert main(["bench", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    assert re.search(r"\d ms", row(output, "Whole assessment of 3 models of 72 residues, builtin"))
    assert re.search("skipped +voronota-voromqa is not installed", row(output, "Whole assessment against"))
    assert re.search(r"\d times +>= 3 +(met|missed)" if which("TMscore") else "skipped", row(output, "GDT_TS"))


def test_a_complex_is_timed_beside_voromqas_inter_chain_score(capsys, monkeypatch):
    demo()
    monkeypatch.setattr(peers, "_CHAIN_OF_COMPLEX", 40)
    assert main(["bench", "--only", "complexes", "--scale", "0.01"]) == 0
    expected = r"\d times +>= 100 +(met|missed)" if shutil.which("voronota-voromqa") else "skipped"
    assert re.search(expected, row(capsys.readouterr().out, "A complex of 80 residues against VoroMQA"))


def test_the_window_is_timed_from_a_process_of_its_own(capsys):
    demo()
    assert main(["bench", "--only", "window", "--scale", "0.002"]) == 0
    output = capsys.readouterr().out
    for start in ("First window", "First rows of 2", "Reopening 2", "Longest pause", "Selecting", "Sorting 100 rep"):
        assert re.search(r"\d m?s +<= \d+ +(met|missed)", row(output, start))


def test_a_feature_is_timed_through_each_way_that_it_has(capsys, monkeypatch):
    demo()
    monkeypatch.setattr(features, "trials", lambda workload: islice(trials(workload), 1))
    monkeypatch.setattr(features, "command_lines", lambda trial: {"Guidance": command_lines(trial)["Guidance"]})
    assert main(["bench", "--only", "features", "--scale", "0.001"]) == 0
    output = capsys.readouterr().out
    assert re.search(r"API [\d.]+, command [\d.]+, window [\d.]+", row(output, "Guidance, 5 models"))
    assert re.search(r"s +API [\d.]+, window [\d.]+", row(output, "HTML report, 5 models"))
    assert re.search(r"s +window [\d.]+", row(output, "Heat map, 5 models"))


def test_a_small_job_is_timed_new_and_on_a_known_sequence(capsys, monkeypatch):
    demo()
    monkeypatch.setattr(jobs, "cached_weights", lambda: None)
    monkeypatch.setattr(jobs, "_RESIDUES", 40)
    assert main(["bench", "--only", "jobs", "--scale", "0.02"]) == 0
    output = capsys.readouterr().out
    assert re.search(r">= 10 +(met|missed|skipped)", row(output, "5 models of 40 residues against VoroMQA"))
    assert re.search(r"\d s +<= 1 +(met|missed)", row(output, "5 new models of a known sequence"))
    assert re.search(r"\d times +<= 12 +(met|missed)", row(output, "5 models of 60 residues against 40"))


def test_a_screen_is_timed_against_its_peer_and_at_two_sizes(capsys, monkeypatch):
    demo()
    monkeypatch.setattr(screens, "cached_weights", lambda: None)
    monkeypatch.setattr(screens, "peer_seconds", lambda *_: (7.0, ""))
    monkeypatch.setattr(screens, "_TARGET", 90)
    monkeypatch.setattr(screens, "_BINDER", 20)
    assert main(["bench", "--only", "designs,largest-screen", "--scale", "0.0003"]) == 0
    output = capsys.readouterr().out
    assert re.search(r"\d times +>= 20 +(met|missed)", row(output, "A design of 110 residues against VoroMQA"))
    assert re.search(r"\d times +<= 11 +(met|missed)", row(output, "Ten times the designs in a batch, 2 to 3"))


def test_a_part_that_fails_says_why(tmp_path, capsys):
    assert main(["bench", str(tmp_path)]) == 1
    assert "no PDB, mmCIF or CASP model was found" in capsys.readouterr().err


@pytest.mark.parametrize("option", [["--scale", "0"], ["--scale", "nan"], ["--only", "pears"]])
def test_a_wrong_option_is_refused(option):
    with pytest.raises(SystemExit):
        main(["bench", *option])


def test_a_generated_pool_is_of_distinct_models_of_the_size_asked_for(tmp_path):
    (pool,) = read_pools([write_pool(tmp_path / "pool", 6, 150, chains=2)])
    assert ([len(sequence) for sequence in pool.target.sequences], pool.problems) == ([150, 150], ())
    assert len({entry.digest for entry in pool.entries}) == 6


def test_a_repeated_pool_ranks_each_copy_as_its_original():
    scored = assess(MODELS[:2], OFFLINE)
    large = repeated(scored, 6)
    assert (large.order[:3] % 2 == scored.order[0]).all()
    assert len(set(large.values["model"])) == 6


def test_a_row_is_judged_against_its_target():
    rows = [Row("", 2, "s", at_most=2), Row("", 2, "times", at_least=3), Row("", 2, "s"), Row("", None, "s", at_most=1)]
    assert [row.verdict for row in rows] == ["met", "missed", "", "skipped"]
