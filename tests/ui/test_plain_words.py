"""What a newcomer can read: the explanations, the glossary and the manual."""

from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest

from qa_gui.scores.registry import known_columns
from qa_gui.storage.resources import manual_folder
from qa_gui.ui.glossary import glossary
from qa_gui.ui.manual import Manual
from qa_gui.ui.panes.catalogue import PANES
from qa_gui.ui.table.cells import describe_column
from tests.small_pools import FIXTURES, write_dimers
from tests.ui.conftest import LEFT, NO_KEYS


def share_of_window(user, name):
    dock, window = user.window.docks.docks[name], user.window
    return dock.width() * dock.height() / (window.width() * window.height())


def test_a_columns_tooltip_explains_the_terms_that_it_uses():
    for name, term in (("quality", "GDT_TS"), ("interface", "DockQ"), ("ipsae", "PAE"), ("lddt_ca", "CA")):
        assert glossary()[term].split(",")[0].split("'")[0] in describe_column(known_columns()[name])
    assert "lDDT:" not in describe_column(known_columns()["plddt"])


def test_the_status_bar_says_what_each_pane_shows(user):
    assert user.window.status.explanation.text().startswith("Models: ")
    for name in ("heat_map", "reasons", "geometry"):
        user.shows(name)
        assert user.window.docks.docks[name].kind.description in user.window.status.explanation.text()


def test_the_sampled_ranks_say_why_they_can_differ_from_the_table(user, tmp_path):
    ranks, table = user.window.pane("ranks"), user.window.pane("table")
    assert ranks.remark.isVisible() and "blind to pLDDT" in ranks.remark.text()
    assert table.guide.text().startswith("Quality, from 0 to 1")
    user.opens(write_dimers(tmp_path))
    assert "single chains" in ranks.remark.text()
    assert [column.name for column in table.cells.columns][3:5] == ["interface", "p_correct"]


def test_a_few_rows_take_little_room_until_the_user_arranges_the_panes(user, pool):
    usual, few = share_of_window(user, "table"), sorted(pool.iterdir())[:3]
    table = user.opens(*few).window.pane("table").table
    assert share_of_window(user, "table") < 0.14 and table.verticalScrollBar().maximum() == 0
    assert all(user.window.docks.docks[name].in_front for name in ("table", "structure", "ranks", "residues"))
    user.shows("heat_map")
    assert share_of_window(user, "heat_map") > 0.25
    assert user.opens(pool).window.docks.docks["heat_map"].in_front
    user.shows("table")
    assert abs(share_of_window(user, "table") - usual) < 0.02

    docks = user.window.docks
    divider = docks.docks["table"].geometry().bottomLeft() + QPoint(50, 3)
    QTest.mouseMove(docks, divider)
    QTest.mousePress(docks, LEFT, NO_KEYS, divider)
    QTest.mouseRelease(docks, LEFT, NO_KEYS, divider)
    assert abs(share_of_window(user.opens(*few), "table") - usual) < 0.02
    assert share_of_window(user.chooses("Reset Layout"), "table") < 0.14


def test_a_screen_of_two_jobs_takes_little_room_too(new_user, pool):
    user = new_user().opens(pool / "model_01.pdb", FIXTURES / "1a8o.pdb")
    assert user.window.docks.docks["screen"].in_front and share_of_window(user, "screen") < 0.16
    assert user.window.pane("screen").table.verticalScrollBar().maximum() == 0


def test_help_opens_every_page_of_the_manual_and_follows_its_links(user):
    manual = user.clicks(user.window.heading.explain).window.findChild(Manual)
    assert manual.isVisible() and "If you know only pLDDT" in manual.text.toPlainText()
    titles = [manual.contents.item(row).text() for row in range(manual.contents.count())]
    assert len(titles) == 1 + len(list(manual_folder().glob("*.md")))
    for row, title in enumerate(titles):
        manual.contents.setCurrentRow(row)
        assert manual.text.toPlainText().startswith(title)

    manual.text.anchorClicked.emit(QUrl("results.md#complexes"))
    assert manual.text.cursorForPosition(QPoint(30, 12)).block().text() == "Complexes"
    manual.text.anchorClicked.emit(QUrl("../resources/demo/README.md"))
    assert "generated, not predicted" in manual.text.toPlainText()
    assert user.clicks(manual.back) and manual.contents.currentItem().text() == "Reading the results"

    page = user.chooses("Panes and Columns") and manual.text.toPlainText()
    assert all(kind.title in page for kind in PANES) and all(name in page for name in known_columns())


def test_a_search_of_the_manual_goes_from_page_to_page(new_user):
    manual = new_user().chooses("Manual").window.findChild(Manual)
    manual.search.setText("weakest link")
    visited = set()
    for _ in range(12):
        assert manual.text.textCursor().selectedText().lower() == "weakest link"
        visited.add(manual.contents.currentRow())
        QTest.keyClick(manual.search, Qt.Key.Key_Return)
    assert len(visited) > 1 and manual.contents.isRowHidden(0)
