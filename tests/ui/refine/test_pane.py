import numpy as np
import pytest

from qa_gui.refine.advice import Action
from qa_gui.refine.advising import advise
from tests.small_pools import NATIVE, read_csv


def texts(listing):
    items = map(listing.topLevelItem, range(listing.topLevelItemCount()))
    return [[item.text(place) for place in range(listing.columnCount())] for item in items]


@pytest.fixture
def refine(user):
    """The pane, on the best model for which a graft is on offer."""
    pane = user.shows("refine")
    assert any(user.clicks_cell(row) and pane.advice.grafts for row in range(2, 8))
    return pane


def graft_one(user, refine):
    place, segment = next((place, segment) for place, segment in enumerate(refine.advice.segments) if segment.graft)
    user.clicks_row(refine.segments, place).clicks(refine.details.act)
    return segment


def test_it_lists_the_advice_and_previews_each_donor_in_3d(user, refine):
    expected, view = advise(user.assessment, user.selection.models[0]), user.window.pane("structure")
    assert [row[0] for row in texts(refine.segments)] == [segment.label for segment in expected.segments]
    for place, segment in enumerate(expected.segments):
        user.clicks_row(refine.segments, place)
        assert view.scene.picked.tolist() == segment.rows.tolist()
        assert all(words in refine.details.reasons.toPlainText() for words in (*segment.reasons, segment.action.value))
        assert refine.details.act.isVisible() == (segment.action != Action.LEAVE)
        for number, donor in enumerate(segment.donors):
            user.clicks_row(refine.details.donors, number)
            model, piece = view.scene.shapes
            assert donor.name in piece.name
            gaps = np.linalg.norm(piece.model.ca - model.model.ca[piece.model.position], axis=1)
            assert gaps == pytest.approx(
                np.linalg.norm(donor.piece.ca - expected.model.ca[donor.piece.position], axis=1), abs=0.01
            )


def test_leaving_the_pane_takes_back_its_preview_and_its_pick_but_not_the_users(user, refine):
    assert len(user.selection.residues)
    user.shows("residues")
    assert (user.selection.previews, len(user.selection.residues)) == ((), 0)
    last = refine.advice.segments[-1]
    user.selection.pick_residues([last.start])
    user.shows("refine")
    assert refine.segments.currentItem().text(0) == last.label
    user.shows("residues")
    assert user.selection.residues.tolist() == [last.start]


def test_a_graft_joins_the_pool_with_before_and_after_and_undo_takes_it_back(user, refine):
    user.workbench.change_settings("Native", native=NATIVE)
    before, (name,) = user.waits().assessment, user.selected
    segment = graft_one(user, refine)
    after, hybrid = user.assessment, f"{name} + graft {segment.label}"
    assert user.selected == [hybrid, name]
    assert hybrid in user.column("model")
    assert [shape.name for shape in user.window.pane("structure").scene.shapes] == [hybrid, name]
    figures = {title: cells for title, *cells in texts(refine.outcome.figures)}
    for title, column in (("Quality", "quality"), ("True lDDT-CA", "lddt_ca")):
        old, new = after.values[column][[after.index(name), after.index(hybrid)]]
        assert [float(cell or 0) for cell in figures[title]] == pytest.approx([old, new, new - old], abs=0.0011)
    user.clicks(refine.outcome.undo)
    assert user.assessment is before
    assert user.selected == [name]
    assert segment.label in [row[0] for row in texts(refine.segments)]
    assert refine.segments.isVisible()


def test_a_kept_hybrid_is_advised_in_its_turn_and_the_menus_undo_still_removes_it(user, refine):
    count = len(user.assessment)
    graft_one(user, refine)
    user.clicks(refine.outcome.keep)
    assert refine.advice.index == user.selection.models[0] == count
    user.chooses("Undo")
    assert len(user.assessment) == count
    assert refine.advice.index == user.selection.models[0]


def test_export_makes_a_new_folder_and_asks_before_replacing_one(user, refine, tmp_path):
    user.clicks(refine.export).names_file(tmp_path)
    (folder,) = tmp_path.iterdir()
    assert [row["action"] for row in read_csv(folder / "segments.csv")] == [s.action for s in refine.advice.segments]
    assert {"rosetta.loops", "trimmed.pdb", "grafted.pdb"} <= {path.name for path in folder.iterdir()}
    (folder / "rosetta.loops").write_text("edited")
    assert "exists already" in user.clicks(refine.export).names_file(tmp_path).answers("Cancel")
    assert (folder / "rosetta.loops").read_text() == "edited"


def test_a_pool_without_local_quality_says_so_in_the_pane(user):
    user.workbench.change_settings("Scores", scores=("dfire",))
    pane = user.waits().shows("refine")
    assert pane.summary.text().startswith("Advice needs")
    assert not pane.export.isEnabled()
    assert not user.dialogs()


def test_refine_plays_a_morph_and_shows_before_and_after_which_redo_brings_back(user, tmp_path):
    pane, (name,), frames = user.shows("refine"), user.selected, []
    view = user.window.pane("structure").view
    draw, view.draw = view.draw, lambda scene, *rest: frames.append(scene.shapes[0].model.ca) or draw(scene, *rest)
    user.clicks(pane.refine_button)
    after = user.assessment
    assert user.selected == [f"{name} + refined", name]
    assert len({frame.tobytes() for frame in frames}) > 5
    assert {title: cells for title, *cells in texts(pane.outcome.figures)}["Bad peptide bonds"][1] == "0"
    user.chooses("Undo").chooses("Redo Refine")
    assert user.assessment is after and pane.outcome.isVisible()
    user.clicks(pane.outcome.save).names_file(tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["changes.csv", "refined.pdb"]


def test_undo_asks_before_a_star_goes_and_marks_the_project_as_changed(user, refine, tmp_path):
    graft_one(user, refine)
    hybrid, pool = user.selected[0], user.workbench.pool
    user.workbench.mark(user.selection.models[:1], starred=True)
    user.workbench.save(tmp_path / "work.decoylens")
    assert not user.waits().workbench.pool.unsaved
    assert hybrid in user.chooses("Undo").answers("Cancel")
    assert hybrid in user.column("model")
    user.chooses("Undo").answers("Undo")
    assert hybrid not in user.column("model") and pool.unsaved
    user.chooses("Redo Graft")
    assert pool.marks[hybrid].starred and not pool.unsaved


def test_trim_for_molecular_replacement_writes_only_search_models(user, refine, tmp_path):
    user.clicks(refine.trim).names_file(tmp_path)
    (folder,) = tmp_path.iterdir()
    listed = {row["file"] for row in read_csv(folder / "trimmed_domains.csv")}
    assert {path.name for path in folder.glob("*.pdb")} == listed >= {"trimmed.pdb"}
