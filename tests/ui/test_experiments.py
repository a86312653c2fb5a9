import numpy as np
from PySide6.QtWidgets import QInputDialog

from qa_gui.ui.experiments.restraints import MET, VIOLATED
from tests.experiment_files import atoms_of, telling_links, write_curve, write_links, write_map
from tests.small_pools import write_dimers


def drops(user, *paths):
    user.window.commands.open_or_add(list(paths))
    return user.waits()


def test_dropped_links_rank_the_pool_and_are_listed_and_drawn(user, tmp_path):
    before = user.assessment
    best, worst = before.order[[0, -1]]
    rows = telling_links(before, best, worst, 3) + telling_links(before, worst, best, 1)
    pane = drops(user, write_links(tmp_path / "links.csv", rows)).window.pane("restraints")
    assert pane.isVisible() and pane.heading.text().startswith("Meets 3 of 4")
    assert pane.listing.topLevelItem(0).text(4).startswith("Violated by")
    assert [line.colour for line in user.selection.overlays[pane].lines] == [VIOLATED, MET, MET, MET]
    assert len(user.window.pane("structure").scene.lines[0]) == 4
    assert user.column("restraints_met")[0] == "0.75"
    user.clicks_row(pane.listing, 0)
    assert list(map(before.numbering.label, user.selection.residues)) == [":".join(rows[3][n : n + 2]) for n in (0, 2)]
    assert "Your restraints" in [reason.label for reason in user.shows("reasons").explanation.reasons]

    with_links = user.assessment
    drops(user, write_links(tmp_path / "other.csv", [("X", 1, "Y", 2)]))
    assert "No chain matches X" in user.answers("OK")
    assert user.assessment is with_links
    user.clicks(pane.remove)
    np.testing.assert_array_equal(user.assessment.values["quality"], before.values["quality"])


def test_a_curve_and_a_map_are_dropped_with_the_models(user, pool, tmp_path):
    curve = write_curve(tmp_path / "curve.dat", user.assessment.entries[0].model)
    user.opens(pool, curve, write_map(tmp_path / "map.mrc", atoms_of(user.assessment, 0)[:, [1, 2, 0]] + 50))
    (dialog,) = user.dialogs(QInputDialog)
    dialog.setDoubleValue(6)
    dialog.accept()
    user.waits().selection.choose_models([0])
    assert user.shows("saxs").fits[0].chi2 == user.assessment.values["saxs_chi2"][0]
    pane = user.shows("map")
    assert "at 6 Å, once fitted in" in pane.heading.text()
    density = user.selection.overlays[pane].density
    centre = np.argwhere(density.values > density.level).mean(axis=0) @ density.steps + density.origin
    np.testing.assert_allclose(centre, atoms_of(user.assessment, 0).mean(axis=0), atol=1)


def test_picked_residues_become_binding_residues(new_user, tmp_path):
    user = new_user().opens(write_dimers(tmp_path))
    for position in (3, 9):
        user.selection.pick_residues([position])
        user.chooses("Mark Picked Residues as Binding")
    assert user.assessment.settings.binding == ",".join(map(user.assessment.numbering.label, (3, 9)))
    assert user.window.pane("restraints").listing.topLevelItemCount() == 2
