"""A launcher with an icon among the user's applications, which also opens projects. It needs no administrator."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import platformdirs

from qa_gui.project import SUFFIX
from qa_gui.storage import atomic_file, resource_path

_NAME, _PURPOSE, _KIND = "DecoyLens", "Which predicted protein models to trust", "DecoyLens project"
_MIME_TYPE, _MIME_ICON = "application/x-decoylens", "application-x-decoylens"
_START = "-P", "-c", "from qa_gui.cli.main import main; raise SystemExit(main())"
"""Python's arguments. With -P, no file beside a project can be imported in place of one of ours."""
_WINDOWS_CLASS = "DecoyLens.Project"
_WINDOWS_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:TARGET; "
    "$link.Arguments = $env:WORDS; $link.IconLocation = $env:ICON; $link.Save()"
)


def add_launcher() -> Path:
    """Returns its path. It starts this very Python, so it must be added again if the installation moves."""
    files = _files()
    for path, content in files.items():
        with atomic_file(path) as file:
            file.write(content)
    launcher = next(iter(files))
    if sys.platform == "win32":
        return _register_on_windows(icon=launcher)
    if sys.platform == "darwin":
        launcher.chmod(0o755)
        return _bundle()
    _refresh_desktop()
    platformdirs.user_config_path(ensure_exists=True)
    _run_if_there("xdg-mime", "default", launcher.name, _MIME_TYPE)
    return launcher


def remove_launcher() -> None:
    for path in _files():
        path.unlink(missing_ok=True)
    if sys.platform == "win32":
        _unregister_on_windows()
    elif sys.platform == "darwin":
        shutil.rmtree(_bundle(), ignore_errors=True)
    else:
        _refresh_desktop()


def _files() -> dict[Path, bytes]:
    """The one that starts the program comes first, where there is one."""
    if sys.platform == "win32":
        return {platformdirs.user_data_path("decoylens", appauthor=False) / "decoylens.ico": _icon("ico")}
    return _bundle_files() if sys.platform == "darwin" else _desktop_files()


def _icon(kind: str) -> bytes:
    from PySide6.QtCore import QBuffer, QSize
    from PySide6.QtGui import QImageReader, QImageWriter

    reader, buffer = QImageReader(str(resource_path("icons", "decoylens.svg"))), QBuffer()
    reader.setScaledSize(QSize(256, 256))
    QImageWriter(buffer, kind.encode()).write(reader.read())
    return bytes(buffer.data().data())


# Linux, by the specifications of freedesktop.org


def _desktop_files() -> dict[Path, bytes]:
    share, icon = platformdirs.user_data_path(), resource_path("icons", "decoylens.svg").read_bytes()
    command = " ".join(map(_desktop_quoted, (sys.executable, *_START)))
    entry = (
        f"[Desktop Entry]\nType=Application\nName={_NAME}\nComment={_PURPOSE}\nExec={command} %F\nIcon=decoylens\n"
        f"MimeType={_MIME_TYPE};\nCategories=Science;Biology;\nStartupWMClass={_NAME}\n"
    )
    mime = (
        '<?xml version="1.0"?>\n<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n'
        f'<mime-type type="{_MIME_TYPE}"><comment>{_KIND}</comment><glob pattern="*{SUFFIX}"/></mime-type>\n'
        "</mime-info>\n"
    )
    return {
        share / "applications/decoylens.desktop": entry.encode(),
        share / "mime/packages/decoylens.xml": mime.encode(),
        share / "icons/hicolor/scalable/apps/decoylens.svg": icon,
        share / f"icons/hicolor/scalable/mimetypes/{_MIME_ICON}.svg": icon,
    }


def _desktop_quoted(word: str) -> str:
    """Backslashes are doubled once as part of an argument, and again as part of a value."""
    argument = re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%")
    return '"' + argument.replace("\\", "\\\\") + '"'


def _refresh_desktop() -> None:
    share = platformdirs.user_data_path()
    _run_if_there("update-mime-database", share / "mime")
    _run_if_there("update-desktop-database", share / "applications")


def _run_if_there(program: str, *arguments: str | Path) -> None:
    if shutil.which(program):
        subprocess.run([program, *arguments], capture_output=True, check=False)


# macOS


def _bundle() -> Path:
    return Path.home() / "Applications" / f"{_NAME}.app"


def _bundle_files() -> dict[Path, bytes]:
    project = {"CFBundleTypeName": _KIND, "CFBundleTypeExtensions": [SUFFIX[1:]], "CFBundleTypeRole": "Editor"}
    about = {
        "CFBundleName": _NAME,
        "CFBundleIdentifier": "local.decoylens",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "decoylens",
        "CFBundleIconFile": "decoylens.icns",
        "CFBundleDocumentTypes": [project],
    }
    script, contents = f'#!/bin/sh\nexec {shlex.join([sys.executable, *_START])} "$@"\n', _bundle() / "Contents"
    return {
        contents / "MacOS/decoylens": script.encode(),
        contents / "Info.plist": plistlib.dumps(about),
        contents / "Resources/decoylens.icns": _icon("icns"),
    }


# Windows


def _shortcut() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs", f"{_NAME}.lnk")


def _registry_values(icon: Path = Path()) -> dict[str, str]:
    """By key, each after its parent."""
    command = subprocess.list2cmdline([_windowless_python(), *_START])
    own = {
        "": _KIND,
        r"\DefaultIcon": str(icon),
        r"\shell": "",
        r"\shell\open": "",
        r"\shell\open\command": f'{command} "%1"',
    }
    values = {SUFFIX: _WINDOWS_CLASS} | {_WINDOWS_CLASS + key: value for key, value in own.items()}
    return {rf"Software\Classes\{key}": value for key, value in values.items()}


def _windowless_python() -> str:
    return str(Path(sys.executable).with_name("pythonw.exe"))


def _register_on_windows(icon: Path) -> Path:
    winreg = import_module("winreg")
    for key, value in _registry_values(icon).items():
        winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)
    # As variables, the paths need no quoting for PowerShell.
    parts = {
        "LINK": _shortcut(),
        "TARGET": _windowless_python(),
        "WORDS": subprocess.list2cmdline(_START),
        "ICON": icon,
    }
    environment = os.environ | {name: str(value) for name, value in parts.items()}
    subprocess.run(["powershell", "-NoProfile", "-Command", _WINDOWS_SHORTCUT], env=environment, check=True)
    return _shortcut()


def _unregister_on_windows() -> None:
    winreg = import_module("winreg")
    _shortcut().unlink(missing_ok=True)
    for key in reversed(_registry_values()):
        with suppress(OSError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
