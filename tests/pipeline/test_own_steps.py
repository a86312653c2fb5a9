"""A user's own steps, with public names only."""

import numpy as np
import pytest

from qa_gui import api
from qa_gui.cli.main import main
from tests.small_pools import MODELS, read_csv, write_dimers

OFFLINE = {"priors": "builtin", "cache": False}


def radius(subject):
    distances = np.linalg.norm(subject.model.ca - subject.model.ca.mean(axis=0), axis=1)
    return api.Output({"radius": np.sqrt(np.mean(distances**2))}, {"radius": distances})


def radius_step(compute=radius, **more):
    about = "radius", "Radius", "The distance from the centre, in Å.", "lower"
    return api.Step("radius", "model", compute, gives=(api.Column(*about), api.Track(*about)), **more)


def test_a_score_of_each_model_is_in_the_table_the_tracks_both_files_and_the_help(register, tmp_path, capsys):
    register(radius_step())
    pool = api.rank(MODELS, scores="radius", **OFFLINE)
    expected = [np.sqrt(entry.model.ca.var(axis=0).sum()) for entry in pool.entries]
    np.testing.assert_allclose(api.table(pool)["radius"], sorted(expected), rtol=1e-5)
    assert [track.name for track in pool.tracks] == ["radius"]
    assert pool.column("radius").group == "Other scores"

    assert main(["rank", *map(str, MODELS), "--out", str(tmp_path), "--priors", "builtin"]) == main(["columns"]) == 0
    assert all("radius" in read_csv(tmp_path / f"{name}.csv")[0] for name in ("ranking", "residues"))
    assert "The distance from the centre" in capsys.readouterr().out


def test_a_score_of_the_pool_can_read_a_file_and_only_it_is_redone_when_that_is_edited(register, tmp_path):
    calls = []

    def off_by(subject):
        return api.Output({"off_by": np.abs(subject.values["radius"] - float(subject.options["wanted"].read_text()))})

    register(radius_step(lambda subject: calls.append(1) or radius(subject)))
    option, column = api.Option("wanted", "file", "the radius"), api.Column("off_by", "Off by", "In Å.", "lower")
    register(api.Step("off_by", "pool", off_by, (column,), needs=("radius",), options=(option,)))
    (wanted := tmp_path / "wanted.txt").write_text("0")
    pool = api.rank(MODELS, scores="off_by", wanted=wanted, **OFFLINE)
    wanted.write_text("100")
    assert api.revise(pool, wanted=wanted).order.tolist() == pool.order.tolist()[::-1]
    assert len(calls) == len(MODELS)
    assert main(["rank", str(MODELS[0]), "--out", str(tmp_path), "--scores", "off_by", "--wanted", str(wanted)]) == 0


def test_a_step_of_a_sequence_runs_once_for_each_different_chain_and_is_cached(register, tmp_path):
    seen = []

    def count(subject):
        seen.extend(subject.target.sequences)
        return api.Output(shared={"glycines": subject.target.sequences[0].count("G")})

    def total(subject):
        return api.Output({"glycines": sum(subject.shared["glycines"][s] for s in subject.context.target.sequences)})

    stored = api.Shared("glycines", lambda value, _: {"n": np.array(value)}, lambda arrays, _: int(arrays["n"]))
    register(api.Step("count", "sequence", count, (stored,), version=1))
    register(api.Step("glycines", "model", total, (api.Column("glycines", "Gly", ""),), needs=("count",)))
    for _ in range(2):
        pool = api.rank(write_dimers(tmp_path), scores="glycines")
    assert pool.values["glycines"].tolist() == [2 * seen[0].count("G")] * 3
    assert len(seen) == 1


def test_a_cached_score_is_redone_for_a_new_version_and_one_with_no_version_is_never_cached(register):
    counts = []
    for version in (1, 1, 2, None, None):
        calls = []
        register(radius_step(lambda subject, calls=calls: calls.append(1) or radius(subject), version=version))
        api.rank(MODELS[:2], scores="radius")
        counts.append(len(calls))
    assert counts == [2, 0, 2, 2, 2]


def test_a_project_shows_a_score_that_is_not_registered_and_says_when_it_is_lost(register, tmp_path):
    register(radius_step())
    saved = api.save(api.rank(MODELS[:2], **OFFLINE), tmp_path / "work")
    api.unregister("radius")
    (pool,) = api.load(saved).groups
    assert pool.column("radius").title == "Radius"
    assert "radius" in api.revise(pool, MODELS[2]).notes[-1]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (api.Step("dfire", "model", radius), "already"),
        (api.Step("mine", "residue", radius), "scope"),
        (api.Step("mine", "model", radius, needs=("nothing",)), "not one of the steps"),
        (api.Step("mine", "model", radius, (api.Column("goap", "", ""),)), "another step's"),
    ],
)
def test_a_step_that_does_not_fit_the_others_is_refused(step, words):
    with pytest.raises(api.InputError, match=words):
        api.register(step)


def test_steps_share_a_table_whose_rows_follow_their_models_through_changes_and_files(register, tmp_path):
    def ends(subject):
        x = subject.model.ca[[0, -1], 0]
        return api.Output(tables={"ends": {"end": ["N", "C"], "x": x}})

    def furthest(subject):
        rows = subject.tables["ends"]
        row = rows["x"].argmax()
        return api.Output(tables={"ends": {"model": [rows["model"][row]], "end": [rows["end"][row]], "said": ["far"]}})

    end, said = (api.Column(name, name, "", digits=None) for name in ("end", "said"))
    register(
        api.Step("ends", "model", ends, (api.Table("ends", ("end",), (end, api.Column("x", "x", ""))),), always=True)
    )
    register(api.Step("far", "pool", furthest, (api.Table("ends", ("end",), (said,)),), needs=("ends",), always=True))
    saved = api.save(api.rank(MODELS[:2], scores="dfire", **OFFLINE), tmp_path / "work")
    assert main(["rank", str(saved), str(MODELS[2]), "--out", str(tmp_path)]) == 0

    rows = read_csv(tmp_path / "ends.csv")
    expected = {
        (path.name, end): api.read_model(path).ca[at, 0] for path in MODELS[:3] for end, at in (("N", 0), ("C", -1))
    }
    assert {(row["model"], row["end"]): float(row["x"]) for row in rows} == pytest.approx(expected)
    assert [(row["model"], row["end"]) for row in rows if row["said"]] == [max(expected, key=expected.get)]
    assert [row["model"] for row in rows[::2]] == [row["model"] for row in read_csv(tmp_path / "ranking.csv")]
