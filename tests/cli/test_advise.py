from qa_gui.cli.main import main
from tests.small_pools import copy_models, read_csv


def run(pool, out, *words):
    return main(["advise", str(pool), "--out", str(out), "--priors", "builtin", *words])


def test_advise_writes_the_segments_and_only_on_request_the_hybrid(tmp_path, capsys):
    pool, out = copy_models(tmp_path / "pool"), tmp_path / "out"
    assert run(pool, out, "--model", "model_12.pdb.gz") == 0
    first = read_csv(out / "segments.csv")[0]
    assert f"A:{first['start']}-{first['end']}" in capsys.readouterr().out
    assert not (out / "grafted.pdb").exists()
    assert run(pool, out, "--model", "model_12.pdb.gz", "--graft") == 0
    assert (out / "grafted.pdb").exists()


def test_a_name_that_is_unknown_or_unreadable_is_explained(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool")
    (pool / "empty.pdb").touch()
    assert run(pool, tmp_path / "out", "--model", "nothing") == 1
    assert "no model named 'nothing'" in capsys.readouterr().err
    assert run(pool, tmp_path / "out", "--model", "empty.pdb") == 1
    assert "empty.pdb was not ranked" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
