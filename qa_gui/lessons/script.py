"""A lesson's text, from a Markdown file that a teacher can edit. The manual describes the form."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io import decode_text
from qa_gui.storage import resource_path

_HEADING = re.compile(r"(#{1,2})(?!#)\s*(.*)")
_KEYWORD = re.compile(r"[*_]*(activity|scene|try|notice)[*_]*\s*:[*_]*(?:\s+|$|(?=\w))(.*)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass
class Step:
    title: str
    line: int
    """That of its heading, from 1."""
    scene: str = ""
    text: dict[str, str] = field(default_factory=lambda: dict.fromkeys(("body", "try", "notice"), ""))
    """The Markdown of the idea, of what to do and of what to notice."""


@dataclass
class Script:
    path: Path
    title: str = ""
    activity: str = ""
    steps: list[Step] = field(default_factory=list)
    placeholders: list[tuple[int, str]] = field(default_factory=list)
    """The line and the name of each {value} in the text."""

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {cause}")

    def require(self, line: int | None, kind: str, name: str, known: Collection[str]) -> None:
        """Raise unless the name is one of those known."""
        if name not in known:
            raise self.error(line, f"there is no {kind} named {name!r}. Choose from: {', '.join(known)}.")


def lesson_folder() -> Path:
    return resource_path("lessons")


def lesson_files() -> list[Path]:
    """In the order of their names, which is that of the Learn menu. Editors' hidden and lock files are left out."""
    return sorted(path for path in lesson_folder().glob("*.md") if path.name[0].isalnum())


def read_script(path: Path) -> Script:
    script = Script(path)
    try:
        lines = decode_text(path.read_bytes(), strict=True).splitlines()
    except InputError:
        raise script.error(None, "it is not UTF-8 text. Save it again with that encoding.") from None
    part = "body"
    for number, line in enumerate(lines, 1):
        heading, keyword = _HEADING.fullmatch(line.strip()), _KEYWORD.fullmatch(line.strip())
        word, rest = (keyword[1].lower(), keyword[2]) if keyword else ("", line)
        if heading and not heading[2]:
            raise script.error(number, "this heading has no title.")
        if heading and heading[1] == "##":
            script.steps.append(Step(heading[2], number))
            part = "body"
        elif heading:
            if script.title:
                raise script.error(number, "the lesson has a title already. A step's heading begins with ##.")
            script.title = heading[2]
        elif word == "activity":
            script.activity = rest.lower()
        elif not script.steps:
            if line.strip():
                raise script.error(number, "this text is in no step. A step begins with a heading such as '## Look'.")
        elif word == "scene":
            if script.steps[-1].scene:
                raise script.error(number, "this step has a scene already. Is a '## ' heading missing above?")
            script.steps[-1].scene = rest.lower()
        else:
            if {"{", "}"} & set(_PLACEHOLDER.sub("", rest)):
                raise script.error(number, "a brace has no partner. A live value is written as {name}.")
            part = word or part
            script.steps[-1].text[part] += f"{rest}\n"
            script.placeholders += [(number, name.strip()) for name in _PLACEHOLDER.findall(rest)]
    _check_whole(script)
    return script


def fill_in_values(text: str, values: Mapping[str, str]) -> str:
    """With each {name} replaced by its value."""
    return _PLACEHOLDER.sub(lambda found: values[found[1].strip()], text).strip()


def _check_whole(script: Script) -> None:
    if not script.title:
        raise script.error(None, "the lesson has no title. Begin with a line such as '# My lesson'.")
    if not script.activity:
        raise script.error(None, "no activity is named. Put a line such as 'activity: weights' under the title.")
    if not script.steps:
        raise script.error(None, "the lesson has no steps. A step begins with a heading such as '## Look'.")
    for step in script.steps:
        if not step.scene:
            raise script.error(step.line, f"the step {step.title!r} needs a line that begins with 'scene:'.")
