import shutil
from xml.etree.ElementTree import parse

import pytest
from scipy import stats

from qa_gui.cli.main import main
from tests.small_pools import MODELS, NATIVE, copy_models, read_csv

QUICK = ["--scores", "dfire,consensus", "--no-cache", "--jobs", "1"]
TRUTH = [0.1, 0.5, 0.3, 0.9]


def run(*words):
    return main([*map(str, words), *QUICK])


def figures(folder, name="set"):
    return {(row["score"], row["metric"]): row for row in read_csv(folder / "accuracy.csv") if row["set"] == name}


def write_table(path, header, rows):
    path.write_text("\n".join("\t".join(map(str, row)) for row in [header, *rows]) + "\n")


@pytest.fixture
def pools(tmp_path):
    """One pool with a native, and one with tables."""
    root, names = tmp_path / "set", [path.name for path in MODELS[:4]]
    copy_models(root / "solved" / "models", MODELS[2:])
    shutil.copy(NATIVE, root / "solved" / "native.pdb")
    tabled = copy_models(root / "tabled" / "models", MODELS[:4]).parent
    write_table(tabled / "truth.tsv", ["model", "gdt_ts"], zip(names, TRUTH, strict=True))
    write_table(tabled / "peers.tsv", ["model", "energy"], zip(names, [4, 2, 3, ""], strict=True))
    numbers = sorted({int(line[22:26]) for line in NATIVE.read_text().splitlines() if line.startswith("ATOM")})
    rows = [(name, number, number % 7 / 7) for name in names for number in numbers]
    write_table(tabled / "truth_residues.tsv", ["model", "number", "lddt_ca"], rows)
    write_table(tabled / "peers_residues.tsv", ["model", "number", "oracle"], rows)
    return root


def test_a_folder_of_pools_gives_tables_figures_and_peers(pools, tmp_path, capsys):
    assert run("evaluate", pools, "--out", tmp_path / "out") == 0
    found = figures(tmp_path / "out")
    assert found["dfire", "top1"]["targets"] == "2"
    assert float(found["dfire", "top1"]["low"]) <= float(found["dfire", "top1"]["high"])
    assert (found["peer:energy", "spearman"]["mean"], found["peer:energy", "top1"]["mean"]) == ("1", "0.5")
    assert found["peer:oracle", "local_model"]["mean"] == "1"
    assert "peer:energy (lower is better)" in capsys.readouterr().out
    drawn = sorted((tmp_path / "out" / "figures").rglob("*.svg"))
    page = (tmp_path / "out" / "evaluation.html").read_text(encoding="utf-8")
    assert {"ranges.svg", "dfire-against-consensus.svg", "dfire.svg"} <= {path.name for path in drawn}
    assert all(parse(path).findall(".//{*}use/{*}title") and path.name in page for path in drawn)
    assert {row["pool"] for row in read_csv(tmp_path / "out" / "picks.csv") if row["score"] == "native"} == {"solved"}


def test_ranked_folders_are_reused_and_give_the_same_figures(pools, tmp_path):
    for pool in pools.iterdir():
        run("rank", pool / "models", "--out", tmp_path / "ranked" / "set" / pool.name)
    run("evaluate", pools, "--out", tmp_path / "fresh")
    assert run("evaluate", pools, "--ranked", tmp_path / "ranked", "--out", tmp_path / "reused") == 0
    fresh, reused = figures(tmp_path / "fresh"), figures(tmp_path / "reused")
    assert ("consensus", "local_pool") in reused
    for key, row in reused.items():
        assert float(row["mean"]) == pytest.approx(float(fresh[key]["mean"]), abs=2e-3)
    energies = {row["model"]: -float(row["dfire"]) for row in read_csv(tmp_path / "ranked/set/tabled/ranking.csv")}
    targets = {(row["pool"], row["score"]): row for row in read_csv(tmp_path / "reused" / "targets.csv")}
    expected = stats.pearsonr([energies[path.name] for path in MODELS[:4]], TRUTH)[0]
    assert float(targets["tabled", "dfire"]["pearson"]) == pytest.approx(expected, abs=1e-4)


def test_a_ranking_of_a_region_is_judged_as_one(pools, tmp_path, capsys):
    run("rank", pools / "solved" / "models", "--out", tmp_path, "--region", "10-30")
    assert run("evaluate", pools / "solved", "--ranked", tmp_path) == 0
    assert "The ranks are those of the region 10-30" in capsys.readouterr().err
    assert run("evaluate", pools / "solved", "--ranked", tmp_path, "--region", "5-9") == 1
    assert "about the region 10-30" in capsys.readouterr().err


def test_the_ranking_of_another_pool_is_refused(pools, tmp_path, capsys):
    run("rank", pools / "solved" / "models", "--out", tmp_path / "ranked")
    assert run("evaluate", pools / "tabled", "--ranked", tmp_path / "ranked") == 1
    assert "is of another pool" in capsys.readouterr().err


def test_one_pool_with_a_native_and_its_project_give_the_same_table(tmp_path, capsys):
    run("rank", *MODELS, "--native", NATIVE, "--out", tmp_path, "--export", "project")
    capsys.readouterr()
    tables = []
    for words in ([*MODELS, "--native", NATIVE], [tmp_path / "project.decoylens"]):
        assert run("evaluate", *words) == 0
        tables.append(capsys.readouterr().out.splitlines()[1:])
    assert tables[0] == tables[1]
    assert any(line.split()[:1] == ["DFIRE"] and "±" not in line for line in tables[0])


def test_a_broken_pool_is_named_and_the_others_are_judged(pools, tmp_path, capsys):
    (pools / "solved" / "native.pdb").write_text("not a structure")
    assert run("evaluate", pools, "--out", tmp_path / "out") == 1
    assert "solved is left out" in capsys.readouterr().err
    assert figures(tmp_path / "out")["dfire", "top1"]["targets"] == "1"


def test_truth_saved_by_a_spreadsheet_in_percent_reads_the_same(pools, capsys):
    run("evaluate", pools / "tabled")
    clean = capsys.readouterr().out
    rows = [f"{path.name.partition('.')[0]};{100 * value:.0f},0" for path, value in zip(MODELS, TRUTH, strict=False)]
    (pools / "tabled" / "truth.tsv").write_text("\r\n".join(["\ufeffModel;GDT_TS", *rows]), encoding="utf-8")
    run("evaluate", pools / "tabled")
    assert capsys.readouterr().out == clean


@pytest.mark.parametrize(
    ("folder", "words", "cause"),
    [("solved/models", [], "give --native"), ("tabled", ["--compare", "nonsense"], "no score named 'nonsense'")],
)
def test_a_mistake_names_its_cause(pools, capsys, folder, words, cause):
    assert run("evaluate", pools / folder, *words) == 1
    assert cause in capsys.readouterr().err


def test_an_input_is_never_overwritten(pools, tmp_path, capsys):
    own = shutil.copy(pools / "tabled" / "peers.tsv", tmp_path / "targets.csv")
    assert run("evaluate", pools / "tabled", "--columns", own, "--out", tmp_path) == 1
    assert "never overwritten" in capsys.readouterr().err
    assert own.read_text() == (pools / "tabled" / "peers.tsv").read_text()


def test_a_regions_quality_is_not_taken_for_an_estimate_of_the_whole_models_gdt_ts(tmp_path, capsys):
    words = [*MODELS[:3], "--native", NATIVE, "--region", "10-30", "--scores", "quality", "--out", tmp_path]
    assert main(["evaluate", *map(str, words), "--priors", "builtin", "--no-cache", "--jobs", "1"]) == 0
    metrics = {row["metric"] for row in read_csv(tmp_path / "accuracy.csv") if row["score"] == "quality"}
    assert "local_error" in metrics
    assert metrics.isdisjoint({"error", "covered"})
    assert "the region 10-30" in capsys.readouterr().err
