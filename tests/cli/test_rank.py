import io
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from qa_gui import api
from qa_gui.cli.main import main
from qa_gui.pipeline import run
from tests.small_pools import FIXTURES, MODELS, NATIVE, copy_models, demo, read_csv

OFFLINE = ["--priors", "builtin", "--no-cache", "--jobs", "1"]


def rank(*words):
    return main(["rank", *map(str, words), *OFFLINE])


def test_rank_writes_its_three_files_and_names_the_priors_and_the_problems(tmp_path, capsys):
    pool = copy_models(tmp_path / "my pool")
    (pool / "empty.pdb").write_text("")
    assert rank(pool, "--out", tmp_path / "out", "--native", NATIVE) == 0
    ranking = read_csv(tmp_path / "out" / "ranking.csv")
    assert [row["model"] for row in ranking] == api.table(demo())["model"].tolist()
    assert float(ranking[0]["gdt_ts"]) > 0.9
    assert len(read_csv(tmp_path / "out" / "residues.csv")) == 6 * 72
    record = json.loads((tmp_path / "out" / "run.json").read_text())
    assert (record["priors"], record["models"], record["problems"][0]["name"]) == ("builtin", 6, "empty.pdb")
    output = capsys.readouterr()
    assert "builtin" in output.out
    assert "empty.pdb: the file is empty" in output.err


def test_a_project_gives_the_same_files_without_its_models_or_any_scoring(tmp_path, monkeypatch):
    pool = copy_models(tmp_path / "pool", MODELS[:3])
    assert rank(pool, "--out", tmp_path / "first", "--export", "all", "--top", 2) == 0
    shutil.rmtree(pool)
    monkeypatch.setattr(run, "Runner", None)
    assert rank(tmp_path / "first" / "project.decoylens", "--out", tmp_path / "second", "--export", "pdb,report") == 0
    assert len(list((tmp_path / "first" / "models").iterdir())) == 4
    for name in ("ranking.csv", "residues.csv"):
        assert (tmp_path / "second" / name).read_bytes() == (tmp_path / "first" / name).read_bytes()


def test_each_sequence_gets_its_own_tables_and_a_row_in_the_overview(tmp_path):
    pool = copy_models(tmp_path / "pool", [*MODELS[:3], FIXTURES / "1a8o.pdb"])
    shutil.copy(FIXTURES / "1a8o.pdb", pool / "again.pdb")
    assert rank(pool, "--out", tmp_path, "--scores", "dfire") == 0
    assert [(row["group"], row["models"]) for row in read_csv(tmp_path / "groups.csv")] == [("2", "2"), ("1", "3")]
    assert len(read_csv(tmp_path / "groups" / "2" / "ranking.csv")) == 2


def test_scores_of_interfaces_need_only_one_group_of_several_chains_or_one_other_score(tmp_path):
    assert rank(*MODELS[:2], FIXTURES / "1a7g_dimer.pdb", "--out", tmp_path, "--scores", "interface") == 0
    assert read_csv(tmp_path / "groups" / "2" / "ranking.csv")[0]["interface"]
    assert rank(MODELS[0], "--out", tmp_path, "--scores", "interface,dfire") == 0


def test_results_kept_in_the_pools_folder_do_not_change_the_next_run(tmp_path):
    pool = copy_models(tmp_path, MODELS[:3])
    tables = []
    for _ in range(2):
        assert rank(pool, "--out", pool / "results", "--export", "pdb,modelcif,chimerax") == 0
        tables.append(read_csv(pool / "results" / "ranking.csv"))
    assert tables[0] == tables[1]
    assert len(api.rank(pool / "results" / "models", priors="builtin", scores="dfire")) == 6


def test_exported_models_never_go_among_the_pools_own(tmp_path, capsys):
    pool = copy_models(tmp_path / "models", MODELS[:2])
    assert rank(pool, "--out", tmp_path, "--export", "pdb") == 1
    assert "among the pool's own" in capsys.readouterr().err
    assert len(list(pool.iterdir())) == 2


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


@pytest.mark.parametrize("listed", [True, False])
def test_an_earlier_runs_results_go_but_its_project_and_the_users_files_stay(tmp_path, capsys, listed):
    words = "--out", tmp_path, "--scores", "consensus"
    assert rank(*MODELS[:2], FIXTURES / "1a8o.pdb", *words, "--export", "all") == 0
    if not listed:  # as in the results of 0.2.0
        record = json.loads((tmp_path / "run.json").read_text())
        for name in record.pop("files").keys() - {"groups.csv", "groups/2/ranking.csv", "project.decoylens"}:
            (tmp_path / name).unlink()
        (tmp_path / "run.json").write_text(json.dumps(record))
        for folder in tmp_path.glob("groups/2/*models"):
            folder.rmdir()
        (tmp_path / "chimerax_models").rmdir()
    (tmp_path / "models" / "mine.txt").write_text("mine")
    assert rank(MODELS[0], *words) == 0
    kept = {"models", "models/mine.txt", "project.decoylens"}
    assert files_in(tmp_path) == {"ranking.csv", "residues.csv", "run.json", *kept}
    assert "not updated: project.decoylens." in capsys.readouterr().err


def test_a_result_that_was_edited_or_is_now_an_input_is_not_removed(tmp_path):
    words = "--out", tmp_path, "--scores", "consensus"
    assert rank(*MODELS[:2], *words, "--export", "pdb,casp", "--top", 1) == 0
    (tmp_path / "casp_qa.txt").write_text("AUTHOR me")
    (exported,) = (tmp_path / "models").iterdir()
    assert rank(exported, *words) == 0
    assert exported.exists() and (tmp_path / "casp_qa.txt").exists()


def test_a_record_cannot_name_files_outside_its_folder(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    listed = {"../mine.txt": 4, str(tmp_path / "mine.txt"): 4}
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "run.json").write_text(json.dumps({"fingerprint": "", "files": listed}))
    assert rank(MODELS[0], "--out", tmp_path / "out", "--scores", "dfire") == 0
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"])
def test_a_full_disk_or_a_kill_while_writing_leaves_the_earlier_results_in_the_pools_own_folder(tmp_path, handler):
    """Past the limit, a write fails or the system kills the process. That is after ranking.csv and before the rest."""
    pool = copy_models(tmp_path, MODELS[:2])
    words = ["rank", str(pool), "--out", str(pool), "--scores", "dfire", *OFFLINE]
    assert main(words) == 0
    copy_models(pool)
    before = {path.name: path.read_bytes() for path in pool.iterdir()}
    limit = f"signal.signal(signal.SIGXFSZ, signal.{handler}); resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))"
    script = f"import resource, signal, sys; from qa_gui.cli.main import main; {limit}; sys.exit(main({words!r}))"
    status = subprocess.run(
        [sys.executable, "-B", "-c", script], cwd=FIXTURES.parents[1], capture_output=True
    ).returncode
    assert status == (1 if handler == "SIG_IGN" else -signal.SIGXFSZ)
    assert {path.name: path.read_bytes() for path in pool.glob("[!.]*")} == before
    assert main(words) == 0
    assert files_in(pool) == before.keys() and len(read_csv(pool / "ranking.csv")) == 6


@pytest.mark.parametrize("words", [["columns"], ["rank", "--help"], ["rank", "Å.pdb", "--out", "out"]])
def test_output_survives_a_terminal_that_has_only_ascii(words, monkeypatch):
    streams = [io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True) for _ in range(2)]
    monkeypatch.setattr(sys, "stdout", streams[0])
    monkeypatch.setattr(sys, "stderr", streams[1])
    with suppress(SystemExit):
        main(words)
    text = b"".join(stream.buffer.getvalue() for stream in streams)
    assert text and b"unexpected" not in text and (words[-1] == "--help" or rb"\xc5" in text)


def test_an_export_that_the_scores_cannot_serve_is_refused_before_scoring_or_writing(tmp_path, capsys, monkeypatch):
    assert rank(MODELS[0], "--out", tmp_path, "--scores", "dfire", "--export", "project") == 0
    monkeypatch.setattr(run, "read_paths", None)
    for pool in ([MODELS[0], "--scores", "dfire"], [tmp_path / "project.decoylens"]):
        assert rank(*pool, "--out", tmp_path / "out", "--export", "report") == 1
        assert "report needs one of the scores" in capsys.readouterr().err
        assert not (tmp_path / "out").exists()


def test_a_named_file_that_is_no_model_and_a_model_in_another_packing_are_reported(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool", MODELS[:1])
    (pool / "other.pdb.Z").write_bytes(b"\x1f\x9d\x90")
    (tmp_path / "target.fasta").write_text(">t\nMKV\n")
    assert rank(pool, tmp_path / "target.fasta", "--out", tmp_path / "out", "--scores", "dfire") == 0
    messages = capsys.readouterr().err
    assert "other.pdb.Z: files packed as .Z are not opened" in messages
    assert "no model: target.fasta" in messages


def test_options_may_come_before_the_command(tmp_path):
    assert main([*OFFLINE, "rank", str(MODELS[0]), "--scores", "dfire", "--out", str(tmp_path)]) == 0
    assert len(read_csv(tmp_path / "ranking.csv")) == 1


def test_wildcards_that_the_shell_left_are_expanded(tmp_path):
    pool = copy_models(tmp_path / "pool")
    assert rank(pool / "model_0*.gz", "--out", tmp_path, "--scores", "dfire") == 0
    assert {row["model"] for row in read_csv(tmp_path / "ranking.csv")} == {"model_01.pdb.gz", "model_06.pdb.gz"}


def test_a_forgotten_command_is_suggested_and_help_is_one(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(MODELS[0]), "--out", "results"])
    assert "decoylens rank POOL" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="0"):
        main(["help", "rank"])
    assert "--export" in capsys.readouterr().out


def test_the_users_table_is_not_overwritten_by_the_results(tmp_path, capsys):
    table = tmp_path / "ranking.csv"
    table.write_text("model,mine\nmodel_01.pdb.gz,1\n")
    assert rank(MODELS[0], "--out", tmp_path, "--columns", table, "--scores", "dfire") == 1
    assert "never overwritten" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent"], "absent: there is no such file"),
        ([MODELS[0], "--profile", "absent.a3m"], "absent.a3m: there is no such file"),
        ([MODELS[0], "--sequence", NATIVE], "is a structure, not a FASTA file"),
        ([MODELS[0], "--region", "B:1-5"], "no chain 'B'"),
        ([MODELS[0], "--scores", "best"], "no score named 'best'"),
        ([MODELS[0], "--scores", "interface"], "two or more chains"),
        ([MODELS[0], FIXTURES / "1a8o.pdb", "--scores", "ipsae"], "two or more chains"),
        ([MODELS[0], "--native", FIXTURES / "1a8o.pdb"], "not that of the models"),
        ([MODELS[0], "--out", MODELS[0] / "out"], "cannot be written"),
    ],
)
def test_an_error_is_one_line_and_nothing_is_written(tmp_path, capsys, words, cause):
    assert rank("--out", tmp_path / "out", *words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_an_unexpected_error_or_a_wrong_option_is_one_line_too(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(run, "read_paths", lambda *given, **named: 1 / 0)
    monkeypatch.delenv("DECOYLENS_DEBUG", raising=False)
    assert rank(MODELS[0], "--out", tmp_path) == 1
    with pytest.raises(SystemExit, match="2"):
        rank(MODELS[0], "--out", tmp_path, "--jobs", 0)
    first, second = capsys.readouterr().err.splitlines()
    assert ("ZeroDivisionError" in first, "--jobs" in second) == (True, True)


def test_a_mistyped_command_gets_a_suggestion(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["rnak", "models", "--out", "results"])
    assert "Did you mean rank?" in capsys.readouterr().err


def test_columns_explains_every_column(capsys):
    assert main(["columns"]) == 0
    assert {column.name for column in demo().columns} <= set(capsys.readouterr().out.split())
