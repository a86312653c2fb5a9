import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from qa_gui.errors import InputError
from qa_gui.ui import system

linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs libraries beside Qt's own")


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libnss3.so", "libnss3"),
        ("libsmime3.so", "libnss3"),
    ],
)
def test_a_missing_library_is_named_with_its_package(library, package):
    advice = system.installation_advice(ImportError(f"{library}: cannot open shared object file: No such file"))
    assert library in advice
    assert advice.endswith(f"sudo apt install {package}")


@linux
def test_qt_failing_to_load_is_an_input_error(monkeypatch):
    def fail(name):
        raise ImportError("libGL.so.1: cannot open shared object file")

    monkeypatch.setattr(system.importlib, "import_module", fail)
    with pytest.raises(InputError, match=r"apt install .*libgl1"):
        system.prepare_system(needs_display=True)


@linux
def test_no_display_is_explained(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="no display"):
        system.prepare_system(needs_display=True)


@linux
def test_the_screenshot_command_works_with_no_display_and_no_gl_driver(pool, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "QPA_PLATFORM"))}
    environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = str(tmp_path / "none.json")
    command = [sys.executable, "main.py", pool, "--priors", "builtin", "--screenshot", tmp_path / "window.png"]
    subprocess.run(command, env=environment, check=True, timeout=300)
    image = QImage(tmp_path / "window.png")
    view = {image.pixel(x, y) for x in range(900, 1350, 3) for y in range(150, 420, 3)}
    assert len(view) > 100
