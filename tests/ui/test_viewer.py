import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from qa_gui import api
from qa_gui.export.colours import scale_colours
from qa_gui.scores.declarations import Track
from qa_gui.structure.density import Density
from qa_gui.structure.superposition import rmsd, superpose
from qa_gui.ui.overlay import Line, Overlay, ResidueValues
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.figure_dialog import FigureDialog
from qa_gui.ui.viewer.webgl import why_no_webgl
from tests.small_pools import FIXTURES
from tests.ui.conftest import LEFT, PATIENCE


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_ARGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy()


def drawn_share(image):
    """How much of a picture differs from its corner."""
    return np.mean(pixels(image) != pixels(image)[0, 0])


def count_of(colour, widget):
    return np.sum(pixels(widget.grab().toImage()) == QColor(colour).rgba())


def ask_page(user, script):
    answers = []
    user.window.pane("structure").view.web.page().runJavaScript(f"JSON.stringify({script})", 0, answers.append)
    user.qtbot.waitUntil(lambda: bool(answers), timeout=PATIENCE)
    return json.loads(answers[0])


def spot(pane, point, cell=0):
    return pane.view.screen_place(point, cell).toPoint()


def front_row(pane, among=slice(None)):
    """One that no other hides."""
    ca = pane.scene.shapes[0].model.ca
    return int(np.arange(len(ca))[among][(ca[among] @ pane.view.camera.rotation[2]).argmax()])


def saved_picture(user, path, **choices):
    (dialog,) = user.chooses("Picture of the 3D View").dialogs(FigureDialog)
    for name, value in choices.items():
        field = getattr(dialog, name)
        if name == "background":
            user.picks(field, value)
        else:
            field.setProperty({bool: "checked", int: "value", str: "text"}[type(value)], value)
    user.clicks(dialog.save).names_file(path)
    user.qtbot.waitUntil(path.exists, timeout=PATIENCE)
    return pixels(QImage(path))


@pytest.fixture
def pane(user):
    return user.window.pane("structure")


@pytest.fixture
def webgl_user(new_user, pool):
    if notice := why_no_webgl():
        pytest.skip(notice)
    user = new_user(webgl=True).opens(pool)
    assert user.window.pane("structure").view.web is not None
    return user


def test_the_cartoon_is_seen_where_the_pointer_finds_it_and_the_camera_holds_still(webgl_user, tmp_path):
    user, pane = webgl_user, webgl_user.window.pane("structure")
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 0.03, timeout=PATIENCE)
    camera = ask_page(user, "viewers[0].getView()")
    user.clicks_cell(3)
    assert ask_page(user, "viewers[0].getView()") == camera

    user.selection.choose_models(user.assessment.order[:2])
    user.waits().clicks(pane.side_by_side)
    pane.view.look(pane.view.camera.turned(np.array([30, 50, 10])).shifted(3, -2).zoomed(1.2))
    for cell, shape in enumerate(user.waits().window.pane("structure").scene.shapes):
        atom = f"viewers[{cell}].getModel(0).selectedAtoms({{row: 50, atom: 'CA'}})[0]"
        place = ask_page(user, f"viewers[{cell}].modelToScreen({atom})")
        assert (place["x"], place["y"]) == pytest.approx(spot(pane, shape.model.ca[50], cell).toTuple(), abs=2)

    picture = saved_picture(user, tmp_path / "view.png", pixels_wide=600, background="transparent")
    assert picture.shape[1] == 600
    assert all(0.05 < np.mean(half >> 24 == 255) < 0.6 for half in np.hsplit(picture, 2))


def test_a_dead_3d_process_is_restarted_and_draws_ligands_and_surfaces(webgl_user):
    user, pane = webgl_user.opens(FIXTURES / "1a7g_dimer.pdb"), webgl_user.window.pane("structure")
    page = pane.view.web.page()
    first = page.renderProcessPid()
    os.kill(first, getattr(signal, "SIGKILL", signal.SIGTERM))
    user.qtbot.waitUntil(lambda: page.renderProcessPid() not in (0, first), timeout=PATIENCE)
    user.waits()
    assert ask_page(user, "viewers[0].getModel(0).selectedAtoms({atom: 'CA'}).length") == len(user.assessment.target)
    assert set(ask_page(user, "viewers[0].getModel(1).selectedAtoms({}).map((atom) => atom.resn)")) == {"SO4"}
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 0.03, timeout=PATIENCE)
    cartoon = drawn_share(pane.view.grab().toImage())
    user.picks(pane.drawing_style, "surface")
    user.qtbot.waitUntil(lambda: drawn_share(pane.view.grab().toImage()) > 1.3 * cartoon, timeout=PATIENCE)


def test_without_webgl_a_trace_is_painted_and_can_be_picked_and_turned(user, pane):
    assert pane.view.web is None
    assert drawn_share(pane.view.grab().toImage()) > 0.02
    row = front_row(pane)
    ca = pane.scene.shapes[0].model.ca[row]
    start = spot(pane, ca)
    user.moves(pane.view, start)
    assert user.window.pane("residues").readout.text().split(" · ")[0].endswith(user.assessment.numbering.label(row))
    assert user.clicks(pane.view, start).selection.residues.tolist() == [row]
    QTest.mousePress(pane.view, LEFT, pos=start)
    user.moves(pane.view, start + QPoint(20, 0), LEFT)
    QTest.mouseRelease(pane.view, LEFT, pos=start + QPoint(20, 0))
    assert spot(pane, ca).x() > start.x()


def test_models_are_superposed_and_coloured_by_the_chosen_track(user, pane):
    user.selection.choose_models(user.assessment.index(f"model_{number}.pdb") for number in (19, 23))
    user.picks(pane.colour, "consensus")
    first, second = (shape.model.ca for shape in pane.scene.shapes)
    assert rmsd(first, second) < 1.3 * rmsd(first, superpose(second, first).apply(second))
    expected = [scale_colours(user.assessment.residue_values("consensus", each)) for each in user.selection.models]
    assert np.array_equal(pane.scene.colours[0], expected[0])
    assert np.array_equal(user.clicks(pane.side_by_side).window.pane("structure").scene.colours, expected)


def test_every_colouring_has_a_key_and_shows_the_selection(user, pane):
    assert count_of(current_theme().picked, pane.view) == 0
    user.selection.pick_residues(range(10, 20))
    names = [pane.colour.itemData(option) for option in range(pane.colour.count())]
    assert names[:2] == [None, "quality"]
    for name in filter(None, names):
        user.picks(pane.colour, name)
        assert pane.legend.ends or pane.legend.swatches
        assert count_of(current_theme().picked, pane.view) > 50


def test_a_complex_opens_by_chain_and_its_ligands_are_named_and_pick_their_site(user, pane):
    user.picks(pane.colour, "consensus").opens(FIXTURES / "1a7g_dimer.pdb")
    assert pane.colour.currentData() == "chain"
    assert len(np.unique(pane.scene.colours[0], axis=0)) == 2
    shape = pane.scene.shapes[0]
    ligands = shape.partners.structure
    atom = (ligands.xyz @ pane.view.camera.rotation[2]).argmax()
    user.moves(pane.view, spot(pane, ligands.xyz[atom]))
    assert pane.view.pointers[0].text.startswith("Ion SO4 ")
    user.clicks(pane.view, spot(pane, ligands.xyz[atom]))
    own = ligands.xyz[ligands.atoms["residue"] == ligands.atoms["residue"][atom]]
    gaps = np.linalg.norm(shape.model.xyz[:, :, None] - own, axis=-1).min(axis=-1)
    assert pane.scene.picked.tolist() == np.flatnonzero(((gaps < 4.5) & shape.model.present).any(axis=1)).tolist()
    picked = pane.scene.sticks[0].sum()
    assert user.clicks(pane.nearby).window.pane("structure").scene.sticks[0].sum() > picked > 0


def test_a_distance_between_two_clicked_atoms_follows_the_model(user, pane):
    user.clicks(pane.measure)
    rows = [front_row(pane, slice(30)), front_row(pane, slice(40, None))]
    for row in rows:
        user.clicks(pane.view, spot(pane, pane.scene.shapes[0].model.ca[row]))
    for place in (0, 6):
        ca = user.clicks_cell(place).assessment.entries[user.selection.models[0]].model.ca
        assert [line.label for line in pane.scene.lines[0]] == [f"{np.linalg.norm(np.subtract(*ca[rows])):.1f} Å"]
    assert user.clicks(pane.measure).window.pane("structure").scene.lines == ((),)


def test_plddt_has_alphafolds_colours_and_one_switch_hides_what_it_doubts(user, pane, demo_text, tmp_path):
    def with_plddt(line):
        number = int(line[22:26])
        return (
            f"{line[:60]}{30 if number <= 15 else 60 if number <= 30 else 80 if number <= 40 else 95:6.2f}{line[66:]}"
        )

    atoms = [with_plddt(line) for line in demo_text(19).splitlines() if line.startswith("ATOM")]
    (tmp_path / "model.pdb").write_text("\n".join(atoms))
    user.opens(tmp_path / "model.pdb").picks(pane.colour, "plddt")
    number = pane.scene.shapes[0].model.number
    rows = np.searchsorted(number, [10, 20, 35, 50])
    assert [bytes(each).hex() for each in pane.scene.colours[0][rows]] == ["ff7d45", "ffdb13", "65cbf3", "0053d6"]
    user.selection.point_at(int(rows[2]))
    assert pane.view.pointers[0].text.endswith("pLDDT 80")
    before = pane.view.camera.half.prod()
    shown = user.clicks(pane.firm_only).window.pane("structure").scene.shapes[0].shown
    assert not shown[number <= 30].any()
    assert shown[number > 30].mean() > 0.8
    assert pane.view.camera.half.prod() < before


def test_a_panes_overlay_moves_with_its_model_and_lasts_while_the_pane_is_in_front(user, pane):
    owner = user.clicks_cell(4).shows("residues")
    model = user.assessment.entries[user.selection.models[0]].model
    blob = Density(np.pad(np.ones((3, 3, 3)), 1), model.ca[8] - 2, np.eye(3), 0.5)
    values = ResidueValues(Track("use", "Use", "How often.", "higher", (0, 1)), np.linspace(0, 1, len(model)))
    line = Line(model.ca[3], model.ca[8], "#ff0000", "near")
    owner.show_in_3d(Overlay(model, (line,), model.file_index[[3, 8]], blob, values), zoom=True)
    scene = user.waits().window.pane("structure").scene
    ca = scene.shapes[0].model.ca
    assert np.array([scene.lines[0][0].start, scene.lines[0][0].end]) == pytest.approx(ca[[3, 8]], abs=1e-3)
    assert scene.meshes[0].vertices.mean(axis=0) == pytest.approx(ca[8], abs=1e-3)
    assert pane.view.camera.centre == pytest.approx(ca[[3, 8]].mean(axis=0), abs=1e-3)
    assert np.flatnonzero(scene.sticks[0]).tolist() == [3, 8]
    assert np.array_equal(scene.colours[0], scale_colours(values.values))
    for name, lines in (("geometry", 0), ("residues", 1)):
        user.shows(name)
        assert len(pane.scene.lines[0]) == lines
    assert user.clicks_cell(2).window.pane("structure").scene.lines == ((),)


def test_a_picture_has_the_chosen_size_crop_and_background(user, pane, tmp_path):
    bare = {"key": False, "legend": "", "pixels_wide": 500}
    cropped = saved_picture(user, tmp_path / "cropped.png", background="transparent", **bare) >> 24
    assert cropped.shape[1] == 500
    assert all(np.ptp(places) > 0.8 * side for places, side in zip(np.nonzero(cropped), cropped.shape, strict=True))
    assert not cropped[[0, -1]].any()
    whole = saved_picture(user, tmp_path / "whole.png", background="white", crop=False, **bare)
    assert whole.shape[0] / 500 == pytest.approx(pane.view.height() / pane.view.width(), abs=0.01)
    assert whole[0, 0] == 0xFFFFFFFF
    plain = saved_picture(user, tmp_path / "plain.png", pixels_high=400, **bare)
    assert plain.shape == (400, 500)
    for name, value in (("key", True), ("legend", "<b>A model"), ("labels", "A:20=site")):
        assert np.mean(saved_picture(user, tmp_path / f"{name}.png", **bare | {name: value}) != plain) > 0.001


def test_a_label_on_a_chain_that_is_not_there_is_refused(user):
    (dialog,) = user.chooses("Picture of the 3D View").dialogs(FigureDialog)
    dialog.labels.setText("Z:5")
    user.qtbot.waitUntil(lambda: "Z" in dialog.remark.text())
    assert not dialog.save.isEnabled()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)


@pytest.fixture
def exported_view(user, pane, tmp_path):
    """Two models fitted on a part, seen askew, with residues picked. The first is not in its own frame."""
    user.selection.choose_models(user.assessment.order[[3, 1]])
    user.selection.fit_on(range(30))
    user.selection.pick_residues([12, 13])
    user.picks(pane.colour, "rainbow").clicks(pane.firm_only)
    pane.view.look(pane.view.camera.turned(np.array([40, -70, 25])).shifted(2, 3))
    for name, file in (("PyMOL script", "view.pml"), ("ChimeraX script", "view.cxc")):
        user.chooses(name).names_file(tmp_path / file)
    return [(shape.model.ca - pane.view.camera.centre) @ pane.view.camera.rotation.T for shape in pane.scene.shapes]


@pytest.mark.skipif(not shutil.which("pymol"), reason="needs PyMOL")
def test_pymol_shows_what_the_window_shows(exported_view, pane, tmp_path):
    (tmp_path / "probe.py").write_text(
        "import json\n"
        "from pymol import cmd\n"
        "found = {'view': cmd.get_view(), 'enabled': cmd.get_names(enabled_only=1), 'colours': []}\n"
        "first = found['enabled'][0] + ' and name CA'\n"
        "found['ca'] = [cmd.get_coords(name + ' and name CA').tolist() for name in found['enabled']]\n"
        "cmd.iterate(first, 'colours.append(color)', space=found.copy())\n"
        "found['colours'] = [cmd.get_color_tuple(colour) for colour in found['colours']]\n"
        "found['counts'] = [cmd.count_atoms(f'{first} and rep {rep}') for rep in ('cartoon', 'sticks')]\n"
        "print('FOUND', json.dumps(found))\n"
    )
    # PyMOL's launcher takes the first Python on the path, which must not be that of our environment.
    command, environment = [shutil.which("pymol"), "-ckq", "view.pml", "probe.py"], os.environ | {"PATH": os.defpath}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    found = json.loads(output.partition("FOUND")[2].splitlines()[0])
    rotation, centre = np.reshape(found["view"][:9], (3, 3)), found["view"][12:15]
    for ca, expected in zip(found["ca"], exported_view, strict=True):
        assert np.subtract(ca, centre) @ rotation == pytest.approx(expected, abs=0.02)
    assert np.multiply(found["colours"], 255) == pytest.approx(pane.scene.colours[0], abs=1)
    assert found["counts"] == [pane.scene.shapes[0].shown.sum(), 2]
    assert "Error" not in output


def test_the_chimerax_camera_sees_its_files_as_the_window_does(exported_view, pane, tmp_path):
    lines = (tmp_path / "view.cxc").read_text().splitlines()
    (matrix,) = (np.array(line.split()[-1].split(","), float).reshape(3, 4) for line in lines if "matrix" in line)
    files = [tmp_path / line.split()[1] for line in lines if line.startswith("open")]
    for file, expected in zip(files, exported_view, strict=True):
        seen = (api.read_model(file).ca - matrix[:, 3]) @ matrix[:, :3]
        assert seen[:, :2] == pytest.approx(expected[:, :2], abs=0.02)
        assert seen[:, 2].max() < 0
    assert f"/A:{pane.scene.shapes[0].model.number[20]} #{bytes(pane.scene.colours[0][20]).hex()}" in "\n".join(lines)
