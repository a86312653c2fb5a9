"""Whole runs, through the API and the command, still give the results that are pinned beside this file.

After a deliberate change, raise the version of each step that it touches, and run this file with DECOYLENS_PIN=1.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from qa_gui import api
from qa_gui.cli.main import main
from tests.small_pools import FIXTURES, MODELS, NATIVE, read_csv, write_dimers

OFFLINE = {"priors": "builtin", "cache": False}
RESIDUE_STEP = 9


def assert_pinned(name, found):
    """found: lists of numbers or of text, by name."""
    path = Path(__file__).with_name(f"{name}.json")
    if os.environ.get("DECOYLENS_PIN"):
        lines = [f"{json.dumps(key)}: {json.dumps(values)}" for key, values in sorted(found.items())]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    pinned = json.loads(path.read_text())
    assert sorted(found) == sorted(pinned)
    for key, values in pinned.items():
        if isinstance(values[0], str):
            assert found[key] == values, key
        else:
            ours, theirs = np.array(found[key], float), np.array(values, float)
            # Processors round differently, which now and then moves a distance into the next bin of a table.
            np.testing.assert_allclose(ours, theirs, 0, 2e-3 * np.nanmax(np.abs(theirs), initial=1), err_msg=key)


def plain(values):
    values = np.asarray(values).ravel()
    return values.tolist() if values.dtype.kind == "U" else [float(f"{x:.5g}") if x == x else None for x in values]


def results_of(pool):
    best = pool.order[0]
    tracks = {f"{track.name} along the best": pool.local[track.name][best, ::RESIDUE_STEP] for track in pool.tracks}
    found = api.table(pool) | tracks | {"ranked by": [pool.ranked_by]}
    return {name: plain(values) for name, values in found.items()}


@pytest.fixture(scope="module")
def chain():
    return api.rank(MODELS, native=NATIVE, **OFFLINE)


def test_a_pool_of_one_chain(chain):
    assert_pinned("chain", results_of(chain))


def test_a_region(chain):
    assert_pinned("region", results_of(api.revise(chain, region="20-60", native=None)))


@pytest.mark.parametrize("scores", ["goap,dfire", "consensus", "hmm_z,clashes", "f_top"])
def test_some_scores_alone(scores):
    assert_pinned(f"only_{scores.replace(',', '_')}", results_of(api.rank(MODELS, scores=scores, **OFFLINE)))


def test_a_complex_and_one_of_its_interfaces(tmp_path):
    pool = api.rank(write_dimers(tmp_path), native=FIXTURES / "1a7g_dimer.pdb", **OFFLINE)
    assert_pinned("complex", results_of(pool))
    assert_pinned("interface", results_of(api.revise(pool, region="A/B", native=None, scores="interface")))


def test_advice_and_clusters(chain):
    advice = api.advise(chain, chain.entries[chain.order[2]].name)
    found = {
        "labels": [segment.label for segment in advice.segments],
        "actions": [str(segment.action) for segment in advice.segments],
        "quality": [segment.quality for segment in advice.segments],
        "clusters": api.clusters(chain).clusters,
    }
    assert_pinned("advice", {name: plain(values) for name, values in found.items()})


def test_the_files_of_the_command(tmp_path):
    assert main(["rank", *map(str, MODELS), "--out", str(tmp_path), "--priors", "builtin", "--no-cache"]) == 0
    found = {}
    for file, rows in (("ranking", slice(None)), ("residues", slice(None, None, 5 * RESIDUE_STEP))):
        table = read_csv(tmp_path / f"{file}.csv")[rows]
        for name in table[0]:
            cells = [row[name] for row in table]
            is_text = name in ("model", "chain", "insertion", "residue", "hmm_state", "source")
            found[f"{file} {name}"] = cells if is_text else plain([float(cell or "nan") for cell in cells])
    assert_pinned("command", found)
