import json
import re
import shutil
from xml.etree import ElementTree

import gemmi
import numpy as np
import py3Dmol
import pytest

from qa_gui import api
from tests.small_pools import MODELS, demo


def rows_of(html):
    return [[cell.text for cell in row] for row in ElementTree.fromstring(f"<div>{html}</div>").iter("tr")]


def test_a_pool_and_a_project_show_as_the_ranked_table():
    header, *rows = rows_of(demo()._repr_html_())
    table = api.table(demo())
    assert header[:3] == ["Rank", "Model", "Quality"]
    assert [row[1] for row in rows] == table["model"].tolist()
    assert [float(row[2]) for row in rows] == pytest.approx(table["quality"], abs=1e-3)
    assert rows_of(api.Project((demo(),))._repr_html_()) == [header, *rows]


def test_a_name_stays_text(tmp_path):
    shutil.copy(MODELS[0], tmp_path / "<b>&.pdb.gz")
    assert rows_of(api.rank(tmp_path, scores="dfire", cache=False)._repr_html_())[1][1] == "<b>&.pdb.gz"


def test_a_view_holds_the_named_model_with_its_quality():
    pool, index = demo(), demo().order[-1]
    view = api.view(pool, pool.entries[index].name)
    assert isinstance(view, py3Dmol.view)
    text = json.loads(re.search(r'addModel\((".*?"),"pdb"', view.write_html())[1])
    structure = gemmi.read_pdb_string(text)
    atoms = [residue.get_ca() for residue in structure[0][0]]
    np.testing.assert_allclose([atom.pos.tolist() for atom in atoms], pool.entries[index].model.ca, atol=1e-3)
    np.testing.assert_allclose([atom.b_iso for atom in atoms], 100 * pool.residue_values("quality", index), atol=0.01)
