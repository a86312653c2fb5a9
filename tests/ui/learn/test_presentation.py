import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics, QPainter, QPicture
from PySide6.QtWidgets import QPushButton

from qa_gui.ui.learn.presentation import set_presenting
from qa_gui.ui.legend import Legend
from qa_gui.ui.plots import small_font
from qa_gui.ui.widgets import ElidedLabel


def is_cut(legend):
    """Whether it would draw beyond its right edge."""
    picture = QPicture()
    with QPainter(picture) as painter:
        legend.paint(painter, legend.width())
    return picture.boundingRect().right() > legend.width()


def clipped(window):
    """What cannot be seen whole."""
    for line in window.findChildren(ElidedLabel):
        if line.isVisible() and line.sizeHint().width() > line.width() and "WebGL" not in line.text():
            yield line.text()
    for legend in window.findChildren(Legend):
        if legend.isVisible() and is_cut(legend):
            yield legend.ends or legend.swatches
    if window.page.scroll_area.verticalScrollBar().maximum():
        yield "the page"
    if (table := window.pane("table").table).isVisible():
        if table.horizontalScrollBar().maximum():
            yield "the table's last column"
        if not 0 <= table.rowViewportPosition(table.currentIndex().row()) < table.viewport().height():
            yield "the selected row"
    if (bars := window.scene_layout.views["bars"]).isVisible():
        axis = bars.plot.getAxis("bottom")
        if axis.height() < QFontMetrics(small_font()).height() + axis.style["tickLength"]:
            yield "the names of the bars"


@pytest.mark.parametrize("number", range(1, 9))
def test_nothing_is_clipped_on_a_small_projector(takes_lesson, number):
    student = takes_lesson(number)
    window = student.window
    set_presenting(True)
    for step in range(len(window.lesson.script.steps)):
        if step:
            student.clicks(window.page.next)
        window.page.texts["notice"].show()
        student.waits()
        assert window.size().toTuple() == (1366, 768)
        assert not list(clipped(window)), window.page.place.text()
        if "OPUS-PSP" in student.controls.buttons:  # the widest of the columns that a button brings
            assert not list(clipped(student.presses("OPUS-PSP").window))


def test_the_panes_tools_return_after_a_presentation(takes_lesson):
    student = takes_lesson(2)

    def tools():
        return [
            button.text() for button in student.waits().window.docks.findChildren(QPushButton) if button.isVisible()
        ]

    usual = tools()
    set_presenting(True)
    assert tools() == ["Reset view"]
    set_presenting(False)
    assert tools() == usual


def test_a_step_follows_its_model_down_the_table(takes_lesson):
    student = takes_lesson(2)
    student.clicks(student.window.page.next).presses("RBF2")
    assert student.window.pane("table").table.currentIndex().row() > 20
    assert "the selected row" not in clipped(student.window)


@pytest.mark.parametrize("swatches", [(), [("native", "#808080")]])
def test_a_colour_scale_shrinks_to_keep_its_captions_in_a_narrow_pane(qapp, swatches):
    legend = Legend()
    legend.show_scale(("worse 0", "1 better"), np.array([[255, 0, 0], [0, 0, 255]]), swatches)
    metrics = legend.fontMetrics()
    legend.resize(metrics.horizontalAdvance("worse 01 better") + (3 + 4 * len(swatches)) * metrics.height(), 20)
    assert not is_cut(legend)
