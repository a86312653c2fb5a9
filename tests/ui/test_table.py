from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from qa_gui.ui.table.rows import sorted_rows
from tests.small_pools import FIXTURES, write_dimers

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_models_are_listed_best_first_with_the_best_selected(user):
    assert user.column("rank") == [str(rank) for rank in range(1, 11)]
    assert user.selected == user.column("model")[:1]
    scores = [float(text) for text in user.column(user.assessment.ranked_by)]
    assert scores == sorted(scores, reverse=True)


def test_every_column_is_one_click_away_and_explained(user):
    table = user.window.pane("table")
    assert len(table.cells.columns) <= 8
    user.picks(table.view, "Papers' scores")
    assert {"hmm_z", "dfire", "goap"} <= {column.name for column in table.cells.columns}
    user.picks(table.view, "All columns")
    assert table.cells.columns[1:] == list(user.assessment.columns)
    for section in range(table.cells.columnCount()):
        assert len(table.cells.headerData(section, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)) > 30


def test_a_native_shows_its_truth_even_in_a_crowded_overview(new_user, tmp_path):
    user = new_user().opens(write_dimers(tmp_path))
    user.workbench.change_settings("Native", native=FIXTURES / "1a7g_dimer.pdb")
    assert {"gdt_ts", "dockq"} <= {column.name for column in user.waits().window.pane("table").cells.columns}


def test_a_header_sorts_best_first_then_in_reverse_and_keeps_the_selection(user):
    user.picks(user.window.pane("table").view, "Papers' scores")
    chosen = user.clicks_cell(3).selected
    energies = sorted(map(float, user.column("dfire")))
    assert list(map(float, user.clicks_header("dfire").column("dfire"))) == energies
    assert list(map(float, user.clicks_header("dfire").column("dfire"))) == energies[::-1]
    (row,) = user.window.pane("table").table.selectionModel().selectedRows()
    assert user.selected == chosen == [user.column("model")[row.row()]]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("values", [np.array([2.0, np.nan, 1.0, 2.0]), np.array(["b", "", "A", "B"])])
def test_empty_cells_sort_last_and_ties_keep_their_rank(values, descending):
    assert sorted_rows(np.array([3, 1, 0, 2]), values, descending).tolist() == (
        [3, 0, 2, 1] if descending else [2, 3, 0, 1]
    )


def test_the_filter_takes_words_and_comparisons(user):
    field, ranked = user.window.pane("table").filter, user.column("model")
    for query, expected in (
        ("MODEL_2", [name for name in ranked if "model_2" in name]),
        ("rank <= 3", ranked[:3]),
        ("rank>2 model_0", [name for name in ranked[2:] if "model_0" in name]),
        ("rank>", ranked),
        ("nothing", []),
    ):
        field.clear()
        QTest.keyClicks(field, query)
        assert user.column("model") == expected
    field.setText("qualty>0.5")
    assert "qualty" in user.window.pane("table").status.text()


def test_plddt_is_shown_from_0_to_100_and_filtered_on_either_scale(new_user, tmp_path, demo_text):
    for number, plddt in ((1, 91.5), (2, 64.0)):
        lines = [f"{x[:60]}{plddt + n % 3 / 100:6.2f}{x[66:]}" for n, x in enumerate(demo_text(number).splitlines())]
        (tmp_path / f"{number}.pdb").write_text("\n".join(line for line in lines if line.startswith("ATOM")))
    user = new_user().opens(tmp_path)
    assert sorted(user.column("plddt")) == ["64.0", "91.5"]
    for query in ("plddt>70", "plddt>0.7", "plddt=91.5"):
        user.window.pane("table").filter.setText(query)
        assert user.column("model") == ["1.pdb"]


def test_the_keyboard_steps_through_the_models_and_copies_rows(user):
    table, names = user.window.pane("table").table, user.column("model")
    user.clicks_cell(0)
    QTest.keyClick(table, Qt.Key.Key_Down)
    assert user.selected == [names[1]]
    assert user.chooses("Next Model").selected == [names[2]]
    QTest.keyClick(table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert user.selected == names[2:4]
    user.window.activateWindow()
    table.setFocus()
    user.waits()
    QTest.keyClick(table, Qt.Key.Key_C, CONTROL)
    assert [line.split("\t")[1] for line in QApplication.clipboard().text().splitlines()] == ["Model", *names[2:4]]


def test_a_covered_table_steps_through_a_new_pool_without_the_last_ones_filter(user, pool):
    user.window.pane("table").filter.setText("model_23")
    user.shows("heat_map")
    user.opens(pool / "model_01.pdb", pool / "model_02.pdb").chooses("Next Model")
    assert user.selection.models == (user.assessment.order[1],)


def test_the_first_model_chosen_stays_current_when_others_are_added(user):
    names = user.column("model")
    user.clicks_cell(5).clicks_cell(1, keys=CONTROL).clicks_cell(3, keys=CONTROL)
    assert user.selected == [names[5], names[1], names[3]]


def test_starred_models_can_be_listed_alone(user):
    names = user.column("model")
    user.clicks_cell(4, "#star").clicks_cell(2, "#star").clicks(user.window.pane("table").starred)
    assert user.column("model") == [names[2], names[4]]


@pytest.mark.parametrize(
    ("pattern", "telling"),
    [
        ("amyloid_dimer_d2fa3_{state}_rank_00{n}_alphafold2_multimer_v3_model_5_seed_007.pdb", "00{n}"),
        ("{state}_models_of_a_long_run_with_many_words_in_its_name_sample_{n}.pdb", "{n}"),
    ],
)
def test_a_long_name_keeps_the_number_that_tells_it_apart(new_user, tmp_path, demo_text, pattern, telling):
    numbers = {pattern.format(state="unrelaxed" if n > 1 else "relaxed", n=n): n for n in (1, 2, 3)}
    for name, number in numbers.items():
        (tmp_path / name).write_text(demo_text(number))
    user = new_user().opens(tmp_path)
    table, drawn = user.window.pane("table").table, []
    painter = SimpleNamespace(setPen=lambda pen: None, drawText=lambda box, alignment, text: drawn.append(text))
    for ems in (10, 14):
        box = QRect(0, 0, ems * table.fontMetrics().height(), 20)
        for name, number in numbers.items():
            table._paint_cell(painter, box, user.assessment.index(name), user.assessment.column("model"))
            assert telling.format(n=number) in drawn[-1]
            assert table.fontMetrics().horizontalAdvance(drawn[-1]) <= box.width()
