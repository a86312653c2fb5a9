from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from qa_gui import api
from qa_gui.export.formats import FORMATS, export
from qa_gui.ui.plots import Figure
from tests.small_pools import FIXTURES, NATIVE, read_csv, write_dimers


def cells(listing, column):
    return [listing.topLevelItem(row).text(column) for row in range(listing.topLevelItemCount())]


def test_the_histogram_is_that_of_the_sampled_ranks(user):
    pane, index = user.clicks_cell(4).window.pane("ranks"), user.selection.models[0]
    ranks = user.assessment.sampled_ranks(index)
    places, shares = pane.bars.getData()
    assert shares == pytest.approx([np.mean(ranks == place) for place in places])
    assert shares.sum() == pytest.approx(1)
    assert pane.r_top.toPlainText() == f"most often {places[shares.argmax()]:.0f} (r_top)"
    assert pane.f_top.toPlainText() == f"{shares.max():.0%} (f_top)"


def test_a_region_dragged_in_the_plot_ranks_the_pool_until_undone(user):
    pane, before = user.window.pane("residues"), user.assessment
    user.drags(pane.upper, (30, 0.5), (20, 0.5))
    assert user.selection.residues.tolist() == list(range(20, 31))
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    user.waits().clicks(pane.rank)
    assert user.assessment.settings.region == f"{before.numbering.label(20)}-{before.numbering.number[31]}"
    assert user.window.heading.region.isVisible()
    means = user.assessment.local[user.assessment.main_track][user.assessment.order, 20:32].mean(axis=1)
    assert np.all(np.diff(means) <= 1e-3)
    assert user.chooses("Undo").assessment is before


def test_a_click_in_the_heat_map_selects_its_model_and_residue(user):
    pane = user.shows("heat_map")
    user.clicks_plot(pane.plot, 40, 7)
    assert (user.selection.models, user.selection.residues.tolist()) == ((user.assessment.order[6],), [40])
    assert np.array_equal(pane.image.image[6, 40], user.window.pane("structure").scene.colours[0][40])


def test_the_pool_map_selects_models_and_representatives(user):
    pane, lone = user.shows("pool_map"), user.assessment.index("model_20.pdb")
    user.clicks_plot(pane.plot, *pane.map.xy[lone])
    assert pane.map.xy[user.selection.models[0]] == pytest.approx(pane.map.xy[lone], abs=0.01)
    assert user.clicks(pane.compare).selection.models == tuple(pane.map.representatives)
    assert len(user.window.pane("residues").upper.listDataItems()) == len(pane.map.representatives) > 1


def test_a_geometry_problem_zooms_to_its_place(new_user, demo_text, tmp_path):
    def pushed(line):
        moved = line.startswith("ATOM") and int(line[22:26]) >= 40
        return f"{line[:30]}{float(line[30:38]) + 9:8.3f}{line[38:]}" if moved else line

    (tmp_path / "broken.pdb").write_text("\n".join(map(pushed, demo_text(19).splitlines())))
    user = new_user().opens(tmp_path)
    pane, view = user.shows("geometry"), user.window.pane("structure").view
    scale = view.camera.scale(view.width(), view.height())
    user.clicks_row(pane.problems, cells(pane.problems, 0).index("Chain breaks"))
    assert user.assessment.numbering.number[user.selection.residues].tolist() == [39, 40]
    assert view.camera.scale(view.width(), view.height()) > 1.3 * scale


def test_a_setting_changes_every_sequence_that_it_fits_and_is_undone_in_all(new_user, pool):
    user = new_user().opens(pool / "model_01.pdb", pool / "model_19.pdb", FIXTURES / "1a8o.pdb")
    before = user.workbench.pool.groups
    user.workbench.change_settings("Change settings", b_column="plddt", native=pool / "model_20.pdb")
    shown, other = user.waits().workbench.pool.groups
    assert [entry.b_kind for group in (shown, other) for entry in group.entries] == ["plddt"] * 3
    assert ("gdt_ts" in shown.values, "gdt_ts" in other.values) == (True, False)
    user.workbench.undo()
    assert user.workbench.pool.groups == before


def test_the_reading_of_the_b_column_is_shown_and_can_be_corrected(new_user):
    user = new_user().opens(FIXTURES / "1a8o.pdb")
    pane = user.shows("files")
    assert "ignored in 1 model" in pane.b_summary.text()
    user.picks(pane.b_column, "plddt")
    assert "read as pLDDT in 1 model" in pane.b_summary.text()
    assert user.assessment.values["plddt"][0] == pytest.approx(user.assessment.entries[0].model.b_column.mean() / 100)


def test_the_users_scores_join_the_table(user, tmp_path):
    (tmp_path / "mine.csv").write_text("model,ddG\nmodel_19.pdb,-4.5\nmodel_01.pdb,2\n")
    user.chooses("Add Your Own Scores").names_file(tmp_path / "mine.csv")
    assert float(dict(zip(user.column("model"), user.column("ddG"), strict=True))["model_19.pdb"]) == -4.5


def test_a_native_brings_the_evaluation_and_the_true_ranks(user):
    assert user.window.docks.docks["evaluation"].isHidden()
    user.chooses("Compare with a Native").names_file(NATIVE)
    assert user.window.docks.docks["table"].in_front
    truth, pane = user.assessment.values["gdt_ts"], user.shows("evaluation")
    row = cells(pane.table, 0).index("DFIRE")
    user.clicks_row(pane.table, row)
    assert user.selection.models == (user.assessment.values["dfire"].argmin(),)
    assert cells(pane.table, 1)[row] == f"{truth[user.selection.models[0]]:.3f}"
    user.picks(pane.view, "truth").picks(pane.score, "goap")
    assert np.allclose(pane.chart.dots.points, np.column_stack([user.assessment.values["goap"], truth]))
    for view in ("head_to_head", "ranges"):
        assert user.picks(pane.view, view).window.pane("evaluation").chart.legend.swatches
    assert cells(user.picks(pane.view, "picks").window.pane("evaluation").table, 0)[0].endswith("Native")
    assert user.shows("pool_ranks").dots["f_top"].points[truth.argmax(), 0] == 1
    user.clicks(user.window.pane("structure").native)
    assert [shape.role for shape in user.window.pane("structure").scene.shapes] == ["current", "native"]


def test_a_chart_of_ranks_has_no_ticks_between_them(user):
    user.workbench.change_settings("Native", native=NATIVE)
    pane = user.waits().shows("evaluation")
    for view, whole in (("head_to_head", True), ("truth", False)):
        user.picks(pane.view, view)
        for side in ("bottom", "left"):
            assert (pane.chart.plot.getAxis(side).tickValues(1, 2, 1000)[0][0] == 1) == whole


def test_models_of_equal_truth_share_their_true_rank(new_user, pool, demo_text, tmp_path):
    (tmp_path / "twin.pdb").write_text(demo_text(23))
    user = new_user().opens(pool / "model_01.pdb", pool / "model_23.pdb", tmp_path / "twin.pdb")
    user.workbench.change_settings("Native", native=NATIVE)
    assert sorted(user.waits().shows("pool_ranks").dots["r_top"].points[:, 0]) == [1, 1, 3]


@pytest.mark.parametrize(("score", "tracks"), [("clashes", 0), ("consensus", 1)])
def test_a_pool_with_fewer_local_scores_keeps_nothing_of_the_last_pools_plots(user, pool, score, tracks):
    pane = user.window.pane("residues")
    user.workbench.open([FIXTURES / "1a7g_dimer.pdb"], user.assessment.settings.replace(scores=(score,)))
    user.waits()
    pane.strips.vb.setXRange(100, 120, padding=0)
    assert pane.strips.vb.viewRange()[0] == [100, 120]
    assert sum(plot.isVisible() for plot in (pane.upper, pane.middle)) == tracks
    user.opens(pool)
    assert all(plot.isVisible() for plot in pane.plots)


def test_every_export_is_the_file_that_its_writer_makes_of_the_selection(user, tmp_path):
    for name, kind in FORMATS.items():
        user.chooses(kind.title).names_file(tmp_path / f"{name}{kind.suffix}")
        expected = tmp_path / "direct" / f"{name}{kind.suffix}"
        models = None if name == "report" or not kind.in_3d else user.selection.models
        export(name, user.assessment, expected, models, view=user.selection.current_view() if models else None)
        assert (tmp_path / expected.name).read_bytes() == expected.read_bytes()


def test_a_pools_own_tables_can_be_exported(user, tmp_path):
    user.opens(write_dimers(tmp_path / "dimers"))
    user.window.workbench.change_settings("Native", native=FIXTURES / "1a7g_dimer.pdb")
    user.waits().chooses("Interfaces (CSV)").names_file(tmp_path / "found.csv")
    assert len({row["model"] for row in read_csv(tmp_path / "found.csv")}) == 3


def test_an_export_never_replaces_an_input(user, pool):
    before = (pool / "model_01.pdb").read_bytes()
    user.chooses(FORMATS["pdb"].title).dialogs()[0].setOption(user.dialogs()[0].Option.DontConfirmOverwrite)
    assert "input" in user.names_file(pool / "model_01.pdb").answers("OK")
    assert (pool / "model_01.pdb").read_bytes() == before


def test_plots_are_saved_as_png_and_svg(user, tmp_path):
    pane = user.window.pane("residues")
    (save,) = (button for button in pane.findChildren(QPushButton) if button.text() == "Save…")
    user.clicks(save).names_file(tmp_path / "plot")
    assert QImage(tmp_path / "plot.png").width() == 3 * pane.figure.viewport().width()
    for name, text in (("residues", "Local shape"), ("ranks", "r_top"), ("heat_map", "better"), ("geometry", "120°")):
        user.shows(name).findChild(Figure).save(tmp_path / f"{name}.svg")
        user.waits()
        assert text in "".join(ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext())


def test_the_reasons_add_up_to_the_score_of_a_model_and_of_a_residue(user):
    pane, index = user.clicks_cell(6).shows("reasons"), user.selection.models[0]

    def total():
        return pane.explanation.baseline + sum(reason.effect for reason in pane.explanation.reasons)

    assert total() == pytest.approx(user.assessment.values["quality"][index], abs=0.005)
    user.clicks_plot(user.window.pane("residues").upper, 33, 0.5)
    assert user.assessment.numbering.label(33) in pane.heading.text()
    assert total() == pytest.approx(user.assessment.local["quality"][index, 33], abs=0.005)
    user.points_at(pane.plot, 0, 2)
    assert pane.sentence.text() == pane.explanation.reasons[2].sentence


def test_a_model_with_no_pae_file_shows_our_estimate_and_says_so(user):
    pane = user.shows("pae")
    assert "our estimate" in pane.hint.text()
    np.testing.assert_allclose(pane.shown.errors, api.pair_errors(user.assessment), atol=1e-4)
