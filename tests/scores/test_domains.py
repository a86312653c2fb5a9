import numpy as np
import pytest
from biotite import structure as biotite

from qa_gui import api
from qa_gui.cli.main import main
from tests.small_pools import demo, read_csv, write_two_domains

OFFLINE = {"priors": "builtin", "cache": False}


def test_rank_writes_each_domain_with_the_quality_that_its_region_gets(tmp_path):
    folder = write_two_domains(tmp_path / "models", [0, 90], pae=25)
    assert main(["rank", str(folder), "--priors", "builtin", "--out", str(tmp_path / "out")]) == 0
    rows = read_csv(tmp_path / "out" / "domains.csv")
    assert list(rows[0])[:5] == ["model", "domain", "residues", "quality", "placement"]
    assert [(row["residues"], row["placement"], float(row["pae"])) for row in rows] == 2 * [
        ("A:1-82", "unreliable", 25),
        ("A:83-152", "unreliable", 25),
    ]
    by_region = api.rank(folder, priors="builtin", region=rows[1]["residues"])
    quality = by_region.values["quality"][by_region.index(rows[1]["model"])]
    assert float(rows[1]["quality"]) == pytest.approx(quality, abs=1e-3)


@pytest.mark.parametrize(
    ("turns", "pae", "placement"),
    [([0, 4], None, "trusted"), ([0, 180], None, "unreliable"), ([0, 4], 9, "doubtful")],
)
def test_the_pae_or_the_pool_can_cast_doubt_on_a_placement(tmp_path, turns, pae, placement):
    pool = api.rank(write_two_domains(tmp_path, turns, pae), **OFFLINE)
    assert api.table(pool, "domains")["placement"][1] == placement


def test_the_spread_is_the_rmsd_of_one_domain_when_the_other_is_fitted(tmp_path):
    pool = api.rank(write_two_domains(tmp_path, [0, 30]), **OFFLINE)
    (one, other), numbers = (entry.model.ca for entry in pool.entries), pool.local["domain"][0]
    fitted = biotite.superimpose(one, other, atom_mask=numbers == 0)[0]
    expected = biotite.rmsd(one[numbers == 1], fitted[numbers == 1])
    assert api.table(pool, "domains")["spread"][1] == pytest.approx(expected, abs=0.01)


def test_a_lone_model_with_no_pae_goes_by_our_own_estimate_of_it(tmp_path):
    pool = api.rank(write_two_domains(tmp_path, [0]), **OFFLINE)
    rows, errors, numbers = api.table(pool, "domains"), api.pair_errors(pool), pool.local["domain"][0]
    between = (errors + errors.T)[np.ix_(numbers == 0, numbers == 1)].mean() / 2
    assert rows["expected_error"] == pytest.approx([between, between], rel=1e-4)
    assert set(rows["placement"]) == {["trusted", "doubtful", "unreliable"][np.digitize(between, [6, 12])]}


def test_a_damaged_pae_leaves_the_structure_to_split_by(tmp_path):
    pool = api.rank(write_two_domains(tmp_path, [0, 4], pae=25), **OFFLINE)
    for path in tmp_path.glob("*.json"):
        path.write_text("{")
    rows = api.table(api.revise(pool, region="A:1-50"), "domains")
    assert np.isnan(rows["pae"]).all() and rows["placement"].tolist() == 4 * ["trusted"]


def test_a_lone_domain_has_no_placement_and_no_colouring():
    rows = api.table(demo(), "domains")
    assert rows["domain"].tolist() == [1] * len(demo()) and not any(rows["placement"])
    assert "domain" not in demo().local
