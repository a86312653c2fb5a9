import base64
import json
import re

import numpy as np
import pytest

from qa_gui import api
from qa_gui.io.confidences import load_pae
from tests.small_pools import write_dimers


def test_a_complexs_report_has_its_title_pae_interfaces_clusters_advice_and_methods(tmp_path):
    pool = api.rank(write_dimers(tmp_path / "screen 7" / "models"), priors="builtin")
    best = pool.order[0]
    api.export(pool, "report", tmp_path / "report.html")
    report = json.loads(re.search('application/json">(.*?)</script>', (tmp_path / "report.html").read_text("utf-8"))[1])
    assert report["title"] == "screen 7: 3 models of a complex of 2 chains"
    index, row = next((pool.index(row["cells"]["model"]), row) for row in report["rows"] if row["structure"]["pae"])
    pae = row["structure"]["pae"]
    errors = np.frombuffer(base64.b64decode(pae["errors"]), np.uint8).reshape(len(pae["rows"]), -1) / pae["steps"]
    assert errors == pytest.approx(load_pae(pool.entries[index]), abs=0.07)
    interfaces = {title: cells for title, _, cells, _ in report["rows"][0]["structure"]["tables"]["interfaces"]}
    assert list(filter(None, interfaces["Interface"])) == [f"{pool.values['interface'][best]:.3f}"]
    assert report["clusters"][1][2] == [str(size) for size in api.clusters(pool).sizes]
    assert report["advice"]["verdict"] == api.advise(pool).verdict
    assert all(words in report["methods"] for words in ("3 models", report["release"], "DockQ"))
    assert not any(words in report["methods"] for words in ("ESM-2", "experimental"))
