import numpy as np
import pytest

from qa_gui import api
from qa_gui.ui.colouring import rgb
from qa_gui.ui.theme import series_colour
from tests.small_pools import FIXTURES


def test_the_fit_is_the_same_in_the_pane_the_3d_view_and_the_api(user):
    pane, names = user.shows("compare"), ["model_19.pdb", "model_03.pdb"]
    assert not pane.listing.isVisible()
    user.selection.choose_models(map(user.assessment.index, names))
    user.waits().drags(pane.deviation, (20, 0.5), (39, 0.5)).clicks(pane.fit_picked)
    expected = api.compare(user.assessment, names[1], names[0], fit=pane.fit.currentText())
    assert expected.positions[expected.fitted].tolist() == user.selection.residues.tolist()
    assert pane.listing.topLevelItem(0).text(1) == f"{expected.rmsd:.1f} Å"
    assert pane.deviation.listDataItems()[0].yData == pytest.approx(expected.deviation, abs=1e-3)
    first, second = (shape.model.ca for shape in user.window.pane("structure").scene.shapes)
    assert np.linalg.norm(first - second, axis=1) == pytest.approx(expected.deviation, abs=1e-2)
    user.picks(pane.fit, "All residues")
    assert pane.differences[0].fitted_rmsd == pytest.approx(expected.rmsd, abs=1e-3)


def test_a_moved_chain_is_named_and_shown_with_its_axis(new_user, tmp_path):
    def turned(line):
        if not line.startswith("ATOM") or line[21] != "B":
            return line
        return f"{line[:30]}{30 - float(line[38:46]):8.3f}{float(line[30:38]):8.3f}{line[46:]}"

    lines = (FIXTURES / "1a7g_dimer.pdb").read_text().splitlines()
    (tmp_path / "one.pdb").write_text("\n".join(lines))
    (tmp_path / "two.pdb").write_text("\n".join(map(turned, lines)))
    user = new_user().opens(tmp_path)
    user.selection.choose_models([0, 1])
    pane = user.waits().shows("compare")
    assert " turns by 90° " in pane.hinge.text()
    scene = user.clicks(pane.show_hinge).window.pane("structure").scene
    assert [line.label for line in scene.lines[0]] == ["90°"]
    assert len(set(user.assessment.target.chain[user.selection.residues])) == 1
    assert sorted(user.assessment.values["cluster"]) == [1, 2]


def test_representatives_have_their_own_clusters_colours_and_the_column_filters(user):
    pane, clusters = user.shows("pool_map"), user.assessment.values["cluster"]
    assert np.array_equal(clusters, pane.map.clusters + 1)
    scene = user.clicks(pane.compare).window.pane("structure").scene
    assert len(scene.shapes) > 2
    for shape, colours in zip(scene.shapes, scene.colours, strict=True):
        assert (colours == rgb(series_colour(int(clusters[shape.index]) - 1))).all()
    user.shows("table").filter.setText("cluster=1")
    user.qtbot.waitUntil(lambda: len(user.column("model")) == np.sum(clusters == 1))
    (place,) = np.flatnonzero(np.isin(user.window.pane("table").cells.rows, user.selection.models))
    assert user.clicks_cell(int(place)).selection.colouring == "quality"
    assert len(user.selection.models) == 1
