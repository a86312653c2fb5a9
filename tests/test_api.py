import numpy as np
import pytest

from qa_gui import api
from tests.small_pools import MODELS, NATIVE, copy_models, demo, read_csv


def test_a_pool_is_ranked_revised_exported_and_saved_with_plain_strings(tmp_path):
    pool = api.rank(str(copy_models(tmp_path / "pool", MODELS[:3])), scores="consensus, dfire", cache=False)
    pool = api.revise(pool, str(MODELS[3]), native=str(NATIVE))
    table = api.table(pool)
    assert table["rank"].tolist() == [1, 2, 3, 4]
    assert table["model"][table["gdt_ts"].argmax()] == "model_19.pdb.gz"
    api.export(pool, "pdb", str(tmp_path / "best.pdb"), "model_19.pdb.gz")
    assert (tmp_path / "best.pdb").read_text().count(" CA ") == 72
    (reopened,) = api.load(api.save(pool, str(tmp_path / "work"))).groups
    assert (api.table(reopened)["dfire"] == table["dfire"]).all()


def test_a_wrong_choice_names_the_right_ones():
    with pytest.raises(api.InputError, match="esm, builtin"):
        api.rank(MODELS[0], priors="ESM2")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("template_identity", share) for share in (70, -0.1, float("nan"), "0.7")),
        ("jobs", 0),
        ("jobs", 1.5),
        ("seed", -1),
    ],
)
def test_a_number_out_of_its_range_is_refused(name, value):
    with pytest.raises(api.InputError, match=name):
        api.Settings(**{name: value})


def test_a_project_saved_with_numbers_out_of_range_opens_with_their_defaults(tmp_path):
    pool = api.rank(MODELS[0], scores="dfire", cache=False)
    vars(pool.settings).update(template_identity=70, jobs=0, seed=-1)
    (reopened,) = api.load(api.save(pool, tmp_path / "work")).groups
    assert reopened.settings == api.Settings(scores="dfire", cache=False)


def test_paths_may_come_in_lists_and_a_result_prints_as_one_line(tmp_path):
    pool = api.rank(copy_models(tmp_path, MODELS[:2]).glob("*.gz"), MODELS[2:4], scores="dfire", cache=False)
    assert repr(pool) == "<Assessment of 4 models of 72 residues, 0 problems>"
    with pytest.raises(api.InputError, match="saved project"):
        api.rank(api.save(pool, tmp_path / "work"))


def test_a_poor_model_is_advised_on_and_grafted():
    pool = demo()
    advice = next(filter(lambda advice: advice.grafts, (api.advise(pool, e.name) for e in pool.entries)))
    grafted = api.graft(pool, advice)
    assert grafted.entries[-1].name == f"{pool.entries[advice.index].name} + grafts"
    assert np.nanmean(grafted.local["quality"][-1]) > np.nanmean(pool.local["quality"][advice.index])
    with pytest.raises(api.InputError, match="another pool"):
        api.graft(api.rank(MODELS, scores="dfire", cache=False), advice)


def test_geometry_and_clusters_agree_with_the_table():
    pool = demo()
    for entry, clashes in zip(pool.entries, pool.values["clashes"], strict=True):
        assert sum(problem.check.name == "clashes" for problem in api.geometry(pool, entry.name)) == clashes
    found = api.clusters(pool)
    assert found.xy.shape == (len(pool), 2)
    assert found.clusters[found.representatives].tolist() == list(range(len(found.sizes)))


def test_settings_given_as_numpy_numbers_can_be_saved(tmp_path):
    pool = api.rank(MODELS[0], scores="dfire", cache=False, seed=np.int64(3), template_identity=np.float32(0.5))
    assert api.load(api.save(pool, tmp_path / "work")).groups[0].settings == pool.settings


def test_the_names_in_a_table_choose_the_models_to_export(tmp_path):
    names = api.table(demo())["model"][:2]
    api.export(demo(), "ranking", tmp_path / "top.csv", names)
    assert [row["model"] for row in read_csv(tmp_path / "top.csv")] == names.tolist()


def test_a_file_that_is_named_again_is_read_again(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text(f"model,energy\n{MODELS[0].name},1\n")
    pool = api.rank(MODELS[:2], scores="dfire", columns=table, native=MODELS[1], cache=False)
    table.write_text(f"model,energy\n{MODELS[0].name},2\n")
    revised = api.revise(pool, columns=table, native=MODELS[1])
    assert (revised.values["energy"].tolist(), revised.problems) == ([2], pool.problems)
