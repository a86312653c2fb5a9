import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialogButtonBox

from qa_gui.ui.interfaces.grouping import GroupsDialog
from tests.partners import write_job
from tests.small_pools import write_dimers, write_trimer
from tests.ui.test_panes import cells


def selects(user, text):
    return user.clicks_cell(next(row for row, name in enumerate(user.column("model")) if text in name))


def opens_tab(user, pane, text):
    place = next(place for place in range(pane.tabs.count()) if text in pane.tabs.tabText(place))
    user.clicks(pane.tabs, pane.tabs.tabRect(place).center())


def marked_residues(user):
    (overlay,) = user.selection.overlays.values()
    structure = user.assessment.entries[user.selection.models[0]].structure
    return overlay, [name.decode() for name in structure.residues["name"][overlay.residues]]


@pytest.fixture
def dimers(new_user, tmp_path):
    return selects(new_user().opens(write_dimers(tmp_path)), "rank_001")


def test_it_opens_with_the_verdict_and_ranks_by_one_interface(dimers):
    pane = dimers.shows("interfaces")
    assert pane.verdict.toPlainText().startswith("Believe it") and "ipTM 0.90" in pane.verdict.toPlainText()
    assert [pane.part.itemText(place) for place in range(2)] == ["✓ Interface A/B", "· Ion or additive A:SO4_1"]
    dimers.picks(pane.part, "A/B")
    assert set(dimers.assessment.target.chain[dimers.selection.residues]) == {0, 1}
    dimers.clicks(pane.rank)
    assert dimers.assessment.settings.region == "A/B" and not pane.rank.isEnabled()
    selects(dimers, "rank_003")
    assert "do not touch" in pane.verdict.toPlainText() and not pane.pairs.topLevelItemCount()
    dimers.picks(pane.part, "B").clicks(pane.rank)
    assert dimers.assessment.settings.region == "B" and len(dimers.selection.residues) == 82


def test_a_click_on_a_pair_or_a_dot_shows_it_in_3d(dimers):
    pane = dimers.shows("interfaces")
    assert set(cells(pane.pairs, 3)) == {"2.0 Å"} and set(cells(pane.pairs, 4)) == {"33%", "67%"}
    dimers.clicks(pane.pairs.header().viewport(), QPoint(pane.pairs.header().sectionPosition(2) + 12, 8))
    assert cells(pane.pairs, 2) == sorted(cells(pane.pairs, 2))
    opens_tab(dimers, pane, "H-bond")
    dimers.clicks_row(pane.pairs, 0)
    overlay, names = marked_residues(dimers)
    assert names == [cells(pane.pairs, side)[0][:3].upper() for side in (0, 1)] and len(dimers.selection.residues) == 2
    lengths = {f"{np.linalg.norm(line.end - line.start):.1f} Å" for line in overlay.lines}
    assert cells(pane.pairs, 2)[0] in lengths and lengths == {line.label for line in overlay.lines}

    opens_tab(dimers, pane, "Contact map")
    pairs = pane.contact_map.residues[1]
    dimers.clicks_plot(pane.contact_map.plots[1], *pane.contact_map.points(pairs)[-1])
    assert dimers.selection.residues.tolist() == pairs[-1].tolist()


def test_why_this_score_is_about_the_interface_until_a_residue_is_picked(dimers):
    pane, values, index = dimers.shows("reasons"), dimers.assessment.values, dimers.selection.models[0]
    assert pane.explanation.value == pytest.approx(values["interface"][index])
    assert "ipTM and PAE" in [reason.label for reason in pane.explanation.reasons]
    dimers.selection.pick_residues([20])
    assert dimers.waits() and pane.explanation.value == pytest.approx(dimers.assessment.local["quality"][index, 20])
    dimers.selection.pick_residues([])
    dimers.picks(pane.subject, "quality")
    assert pane.explanation.value == pytest.approx(values["quality"][index], abs=1e-3)


def test_chains_are_grouped_in_a_dialog(new_user, tmp_path):
    user = new_user().opens(write_trimer(tmp_path))
    pane, reasons = user.shows("interfaces"), user.shows("reasons")
    (dialog,) = user.clicks(pane.group).dialogs(GroupsDialog)
    accept = dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)
    dialog.lists[0].item(2).setCheckState(Qt.CheckState.Checked)
    assert not accept.isEnabled()
    dialog.lists[1].item(0).setCheckState(Qt.CheckState.Checked)
    user.clicks(accept)
    assert pane.inspection.part.key == "B+C/A" and reasons.heading.text().startswith("B+C/A")
    assert user.clicks(pane.rank).assessment.settings.region == "B+C/A"


def test_a_ligand_is_inspected_and_is_on_the_pae_plot(new_user, tmp_path):
    user = selects(new_user().opens(write_job(tmp_path)), "model_2")
    pane = user.shows("interfaces")
    assert pane.verdict.toPlainText().startswith("Impossible") and not pane.rank.isVisible()
    selects(user, "model_0").picks(pane.part, "Ligand L").clicks_row(pane.pairs, 0)
    assert marked_residues(user)[1][1] == "ATP" and cells(pane.pairs, 1)[0].startswith("ATP L:1 ")

    pae = user.shows("residues") and user.shows("pae")
    user.points_at(pae.plot, 115, 10)
    assert pae.readout.text().startswith("ATP L:1 ") and pae.readout.text().endswith("6.0 Å")
    user.drags(pae.plot, (110, 10), (120, 20))
    assert marked_residues(user)[1] == ["ATP"] and user.selection.residues.max() < 22
