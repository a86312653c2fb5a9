from qa_gui import api
from qa_gui.cli.main import main
from qa_gui.pipeline.run import assess
from tests.small_pools import MODELS, OFFLINE, copy_models, read_csv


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
    assert run(pool, out) == 0
    assert "not updated: grafted.pdb" in capsys.readouterr().err


def test_a_name_that_is_unknown_or_unreadable_is_explained(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool")
    (pool / "empty.pdb").touch()
    assert run(pool, tmp_path / "out", "--model", "nothing") == 1
    assert "no model named 'nothing'" in capsys.readouterr().err
    assert run(pool, tmp_path / "out", "--model", "empty.pdb") == 1
    assert "empty.pdb was not ranked" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_model_may_be_named_by_its_path_or_without_its_extension_unless_that_fits_several(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool", MODELS[:2])
    copy_models(pool / "again", MODELS[1:2])
    for typed in (pool / "model_01.pdb.gz", "model_01"):
        assert run(pool, pool / "advice", "--model", str(typed)) == 0
        assert "Advice on model_01.pdb.gz" in capsys.readouterr().out
    assert run(pool, pool / "advice", "--model", "model_06") == 1
    assert "any of 2 models" in capsys.readouterr().err


def test_advice_kept_in_the_pools_folder_is_not_ranked_with_it(tmp_path):
    pool = copy_models(tmp_path, MODELS[:2])
    assert run(pool, pool / "advice", "--graft") == 0
    assert len(assess([pool], OFFLINE)) == 2
    assert len(assess([pool, pool / "advice" / "grafted.pdb"], OFFLINE)) == 3


def test_a_projects_model_may_be_named_by_its_path(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool", MODELS[:2])
    copy_models(pool / "again", MODELS[1:2])
    project = api.save(assess([pool], OFFLINE), tmp_path / "work")
    assert run(project, tmp_path / "advice", "--model", str(pool / "again" / MODELS[1].name)) == 0
    assert "Advice on again/model_06.pdb.gz" in capsys.readouterr().out
