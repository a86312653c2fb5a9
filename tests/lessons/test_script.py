import re

import pytest

from qa_gui.errors import InputError
from qa_gui.lessons.lesson import ACTIVITIES, prepare_lesson
from qa_gui.lessons.script import fill_in_values, lesson_files, read_script
from tests.small_pools import OFFLINE

GOOD = """# Mine
activity: weights

## Look
scene: alone

There are {models} models.

Try: Press a button.
Then another.

Notice: {winners} winners.
"""


def written(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.md"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        GOOD.replace("activity: weights", "Activity:Weights ").replace("scene: alone", "  Scene : alone"),
        GOOD.replace("Try:", "**Try:**").replace("Notice:", "**NOTICE**:").replace("{models}", "{ models }"),
        GOOD.replace("## ", "##").strip(),
    ],
)
def test_a_file_means_the_same_however_it_is_typed_or_saved(tmp_path, text):
    script = read_script(written(tmp_path, text))
    (step,) = script.steps
    assert (script.title, script.activity, step.title, step.scene) == ("Mine", "weights", "Look", "alone")
    texts = [fill_in_values(part, {"models": "40", "winners": "5"}) for part in step.text.values()]
    assert texts == ["There are 40 models.", "Press a button.\nThen another.", "5 winners."]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Mine\n", "", ": the lesson has no title"),
        ("activity: weights", "", ": no activity is named"),
        ("activity: weights", "activity: waits", ": there is no activity named 'waits'. Choose from: accuracy, w"),
        ("activity: weights", "activity: weights\nHello", ", line 3: this text is in no step"),
        ("## Look", "# Look", ", line 4: the lesson has a title already"),
        ("## Look", "##", ", line 4: this heading has no title"),
        ("scene: alone", "", ", line 4: the step 'Look' needs a line that begins with 'scene:'"),
        ("scene: alone", "scene: lone", ", line 4: there is no scene named 'lone'. Choose from: alone, fooled"),
        ("Then another.", "scene: blend", ", line 10: this step has a scene already"),
        ("{models}", "{models", ", line 7: a brace has no partner"),
        ("{winners}", "{winers}", ", line 12: there is no value named 'winers'. Choose from: "),
        (GOOD[GOOD.index("##") :], "", ": the lesson has no steps"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, message):
    path = written(tmp_path, GOOD.replace(old, new))
    with pytest.raises(InputError, match=re.escape(f"{path}{message}")):
        prepare_lesson(path, OFFLINE.replace(cache=True))


def test_another_encoding_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"mine\.md: it is not UTF-8"):
        read_script(written(tmp_path, GOOD + "2 Å", "cp1252"))


def test_every_shipped_step_has_an_idea_something_to_do_and_something_to_notice():
    scripts = [read_script(path) for path in lesson_files()]
    assert [script.activity for script in scripts] == list(ACTIVITIES)
    assert all(text.strip() for script in scripts for step in script.steps for text in step.text.values())
