from types import SimpleNamespace

import pytest

from qa_gui.cli.main import main
from qa_gui.dev.training import stages
from qa_gui.nn.network import forget_networks
from qa_gui.progress import silent
from qa_gui.storage.resources import load_parameters


def test_a_folder_without_the_data_is_named(tmp_path, capsys):
    assert main(["train", str(tmp_path), "--out", str(tmp_path / "fit")]) == 1
    assert "has no natives/index.tsv" in capsys.readouterr().err


def test_a_fit_resumes_and_a_refit_outdates_what_follows(tmp_path, monkeypatch):
    for folder in ("natives/index.tsv", "profiles", "train"):
        (tmp_path / folder).mkdir(parents=True)
    fitted, failing = [], {"hmm"}

    def stage(module):
        name = module.rpartition(".")[2]
        if name in failing:
            raise KeyboardInterrupt
        return SimpleNamespace(fit=lambda workspace, progress: fitted.append(name))

    def run(names=None):
        fitted.clear()
        stages.run_stages(tmp_path, tmp_path / "fit", names, silent)
        return tuple(fitted)

    monkeypatch.setattr(stages, "import_module", stage)
    monkeypatch.setattr(stages, "find_spec", str)
    monkeypatch.setenv("DECOYLENS_PARAMETERS", "")
    with pytest.raises(KeyboardInterrupt):
        run()
    failing.clear()
    assert run() == stages.STAGES[stages.STAGES.index("hmm") :]

    work = tmp_path / "fit" / "work"
    for kept in ("priors_esm", "examples_esm"):
        (work / kept).mkdir()
    assert run(["order"]) == ("order",)
    assert (work / "priors_esm").exists() and not (work / "examples_esm").exists()
    assert run() == stages.STAGES[stages.STAGES.index("order") + 1 :]
    load_parameters.cache_clear()
    forget_networks()
