import configparser
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from qa_gui.cli.main import main
from qa_gui.ui import launcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would write outside the test's folder")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With a Python whose path needs quoting."""
    python = tmp_path / "my tools" / "python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return tmp_path / "home"


def version_by(*command):
    return subprocess.run([*command, "--version"], capture_output=True, text=True, check=True).stdout


def test_the_desktop_entry_starts_the_program_and_takes_projects(home):
    assert main(["launcher"]) == 0
    share, entries = home / ".local/share", configparser.RawConfigParser()
    entries.read(share / "applications/decoylens.desktop")
    entry = entries["Desktop Entry"]
    *command, files = shlex.split(entry["Exec"])
    assert files == "%F" and version_by(*command).startswith("decoylens ")
    (kind,) = ElementTree.parse(share / "mime/packages/decoylens.xml").getroot()
    assert entry["MimeType"] == kind.get("type") + ";" and kind.find("{*}glob").get("pattern") == "*.decoylens"
    assert (share / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").is_file()

    assert main(["launcher", "--remove"]) == 0
    assert not [path for path in home.rglob("*decoylens*") if path.is_file()]


def test_the_bundle_for_macos_starts_the_program_and_has_an_icon(home):
    for path, content in launcher._bundle_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    contents = Path(home, "Applications/DecoyLens.app/Contents")
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    assert about["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"] == ["decoylens"]
    assert version_by("sh", contents / "MacOS" / about["CFBundleExecutable"]).startswith("decoylens ")
    assert Image.open(contents / "Resources" / about["CFBundleIconFile"]).size == (256, 256)
