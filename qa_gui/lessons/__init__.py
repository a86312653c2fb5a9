"""What the lessons show and compute."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.lessons.activity import Buttons, Choices, Control, Options, Scene, SceneContent, Slider
    from qa_gui.lessons.diagrams import BarChart, NetworkDiagram, StateShape, TruthScatter
    from qa_gui.lessons.lesson import Lesson, prepare_lesson
    from qa_gui.lessons.script import Script, Step, fill_in_values, lesson_files, lesson_folder, read_script

offer_lazily(__name__)
