import errno
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from qa_gui.storage import replacing
from qa_gui.storage.atomic import write_text
from qa_gui.storage.replacing import clear_unfinished, replacing_files

MINE = {"mine.txt": "mine", "sub/mine.txt": "mine"}
OLD = dict.fromkeys(["record", "both", "stale", "sub/both", "gone/deep/stale"], "old")
NEW = dict.fromkeys(["record", "both", "fresh", "sub/both", "made/deep/fresh"], "new")
CHANGES = ("os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir", "open")

KILLED_AT_EACH_STEP = f"""
import itertools, os, shutil, signal, sys
from pathlib import Path
from qa_gui.storage.replacing import replacing_files

def count_down(event, arguments):
    global left
    if event in {CHANGES} and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

for left in itertools.count():
    folder = shutil.copytree(Path(sys.argv[1], "before"), Path(sys.argv[1], f"after{{left:03}}"))
    if not os.fork():
        sys.addaudithook(count_down)
        with replacing_files(folder, lambda: {list(OLD)}, "record") as draft:
            shutil.copytree(Path(sys.argv[1], "new"), draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


def write(folder, files):
    for name, text in files.items():
        write_text(folder / name, text)
    return folder


def visible(folder):
    """What a reader finds."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in files.items() if not name.startswith(".")}


def is_tidy(folder):
    return not any(path.is_symlink() or path.name.startswith(".") for path in folder.rglob("*"))


def replace_all(folder):
    with replacing_files(folder, lambda: OLD, "record") as draft:
        write(draft, NEW)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_kill_at_any_step_leaves_all_the_old_files_or_all_the_new(tmp_path):
    write(tmp_path / "before", OLD | MINE)
    write(tmp_path / "new", NEW)
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP, tmp_path], cwd=Path(__file__).parents[2], check=True)
    outcomes = []
    for folder in sorted(tmp_path.glob("after*")):
        found = visible(folder)
        assert found in (OLD | MINE, NEW | MINE), folder
        clear_unfinished(folder)
        assert visible(folder) == found and is_tidy(folder), folder
        outcomes.append(found["record"])
    assert outcomes == sorted(outcomes, reverse=True) and min(outcomes.count("old"), outcomes.count("new")) > 10
    assert not (folder / "gone").exists()


@pytest.mark.parametrize("call", ["link", "symlink", "mkdir", "fsync"])
def test_a_disk_that_fills_at_any_step_leaves_the_old_files_and_nothing_else(tmp_path, monkeypatch, call):
    real = getattr(os, call)
    for step in count():
        folder, calls = write(tmp_path / str(step), OLD | MINE), count()

        def filling(*given, calls=calls, step=step, **named):
            if next(calls) >= step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*given, **named)

        try:
            with monkeypatch.context() as patch:
                patch.setattr(os, call, filling)
                replace_all(folder)
        except OSError:
            assert visible(folder) == OLD | MINE and is_tidy(folder), step
        else:
            break
    assert step > 2 and visible(folder) == NEW | MINE


def test_without_links_the_old_and_the_new_are_never_mixed(tmp_path, monkeypatch):
    folder, seen, rename = write(tmp_path, OLD | MINE), [], Path.replace
    monkeypatch.setattr(replacing, "_start_links", lambda work: False)
    monkeypatch.setattr(Path, "replace", lambda *paths: seen.append(set(visible(folder).values())) or rename(*paths))
    replace_all(folder)
    assert visible(folder) == NEW | MINE and is_tidy(folder)
    assert {"mine", "new"} in seen and {"mine", "old", "new"} not in seen


def test_a_folder_in_the_place_of_a_file_stops_it_before_anything_changes(tmp_path):
    folder = write(tmp_path, OLD | {"fresh/mine.txt": "mine"})
    with pytest.raises(IsADirectoryError):
        replace_all(folder)
    assert visible(folder) == OLD | {"fresh/mine.txt": "mine"} and is_tidy(folder)
