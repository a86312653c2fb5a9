"""What the lessons show and compute."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.lessons.activity import Buttons, Control, Exhibit, Knobs, Options, Scene, Slider
    from qa_gui.lessons.boards import Bars, Dots, Network, Trace
    from qa_gui.lessons.lesson import Lesson, prepare_lesson
    from qa_gui.lessons.script import Script, Step, filled, lesson_files, lesson_folder, read_script

offer_lazily(__name__)
