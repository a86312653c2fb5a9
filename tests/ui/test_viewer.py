import json
import os
import signal

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from qa_gui.export.colours import scale_colours
from qa_gui.structure.superposition import rmsd, superpose
from qa_gui.ui.viewer.painted import PaintedView
from qa_gui.ui.viewer.webgl import why_no_webgl
from tests.small_pools import FIXTURES


def drawn_share(image):
    """How much of a picture differs from its corner."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return np.mean(pixels != pixels[0])


def ask_page(user, script):
    answers = []
    user.window.pane("structure").view.page().runJavaScript(f"JSON.stringify({script})", 0, answers.append)
    user.qtbot.waitUntil(lambda: bool(answers))
    return json.loads(answers[0])


@pytest.fixture
def webgl_user(new_user, pool):
    if notice := why_no_webgl():
        pytest.skip(notice)
    user = new_user(webgl=True).opens(pool)
    assert not isinstance(user.window.pane("structure").view, PaintedView)
    return user


def test_the_cartoon_is_seen_and_linked_both_ways_and_the_camera_holds_still(webgl_user, tmp_path):
    user, pane = webgl_user, webgl_user.window.pane("structure")
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 0.03)
    camera = ask_page(user, "viewer.getView()")
    user.clicks_cell(3)
    assert ask_page(user, "viewer.getView()") == camera

    user.points_at(user.window.pane("residues").upper, 30, 0.5)
    assert user.assessment.numbering.label(30) in ask_page(user, "document.getElementById('name').textContent")
    place = ask_page(user, "viewer.modelToScreen(alphaCarbons[50])")
    QTest.mouseClick(
        pane.view.focusProxy(), Qt.MouseButton.LeftButton, pos=QPoint(round(place["x"]), round(place["y"]))
    )
    user.qtbot.waitUntil(lambda: user.selection.residues.tolist() == [50])

    user.waits().chooses("Picture of the 3D View").names_file(tmp_path / "view.png")
    user.qtbot.waitUntil((tmp_path / "view.png").exists, timeout=60_000)
    picture = QImage(tmp_path / "view.png")
    assert picture.width() == pytest.approx(3000, abs=2)
    assert drawn_share(picture) > 0.03


def test_a_dead_3d_process_is_restarted_and_draws_ligands_and_surfaces(webgl_user):
    user, pane = webgl_user.opens(FIXTURES / "1a7g_dimer.pdb"), webgl_user.window.pane("structure")
    first = pane.view.page().renderProcessPid()
    os.kill(first, getattr(signal, "SIGKILL", signal.SIGTERM))
    user.qtbot.waitUntil(lambda: pane.view.page().renderProcessPid() not in (0, first), timeout=60_000)
    user.waits()
    assert ask_page(user, "alphaCarbons.length") == len(user.assessment.target)
    assert set(ask_page(user, "viewer.getModel(1).selectedAtoms({}).map((atom) => atom.resn)")) == {"SO4"}
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 0.03)
    cartoon = drawn_share(pane.view.grab().toImage())
    user.picks(pane.drawing_style, "surface")
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 1.3 * cartoon)


def test_without_webgl_a_trace_is_painted_and_can_be_picked(user):
    view = user.window.pane("structure").view
    assert isinstance(view, PaintedView)
    assert drawn_share(view.grab().toImage()) > 0.02
    x, y, _ = view._project(user.window.pane("structure").scene.shapes[0].model.ca[20], view.size())
    user.moves(view, QPoint(round(x), round(y)))
    assert user.window.pane("residues").readout.text().split(" · ")[0].endswith(user.assessment.numbering.label(20))
    assert user.clicks(view, QPoint(round(x), round(y))).selection.residues.tolist() == [20]


def test_models_are_superposed_and_coloured_by_the_chosen_track(user):
    pane = user.window.pane("structure")
    user.selection.choose_models(user.assessment.index(f"model_{number}.pdb") for number in (19, 23))
    user.picks(pane.colour, "consensus")
    first, second = (shape.model.ca for shape in pane.scene.shapes)
    assert rmsd(first, second) < 1.3 * rmsd(first, superpose(second, first).apply(second))
    expected = scale_colours(user.assessment.residue_values("consensus", user.selection.models[0]))
    assert np.array_equal(pane.scene.colours[0], expected)
    for option in range(pane.colour.count()):
        user.picks(pane.colour, pane.colour.itemData(option))
        assert pane.legend.ends or pane.legend.swatches
