"""What must be settled before Qt starts: its system libraries, a display, and the embedded browser's flags."""

import ctypes
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from qa_gui.errors import InputError

_BROWSER_FLAGS = (
    # The first two let WebGL draw, and be seen, on a software renderer. The rest keep the browser off the network.
    "--ignore-gpu-blocklist --disable-gpu-compositing "
    "--disable-background-networking --disable-component-update --disable-sync --disable-quic --log-level=3"
)
_IRREGULAR_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0",
    "libnssutil3.so": "libnss3", "libsmime3.so": "libnss3",
    "libplc4.so": "libnspr4", "libplds4.so": "libnspr4",
}  # fmt: skip


def prepare_system(*, needs_display: bool) -> None:
    """Raises `InputError`, naming what to install, where Qt would otherwise abort."""
    flags = [_BROWSER_FLAGS, os.environ.get("QTWEBENGINE_CHROMIUM_FLAGS", "")]
    if sys.platform == "linux":
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium will not start as root with it
        _check_linux(needs_display)
    os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = " ".join(flags)
    # On a software renderer Qt warns of each faster way that it could not use.
    os.environ.setdefault("QT_LOGGING_RULES", "*.warning=false;qt.qpa.*.warning=true;js.warning=true")


def installation_advice(error: Exception, *libraries: str) -> str:
    """What to install so that these files under Qt's folder load. `error` is what loading them raised."""
    missing = set(re.findall(r"(lib\S+): cannot open shared object", str(error)))
    if shutil.which("ldd"):
        # The loader stops at the first library that it lacks; ldd lists them all.
        paths = [_qt_folder() / library for library in libraries]
        listing = subprocess.run(["ldd", *paths], capture_output=True, text=True, check=False).stdout
        missing.update(re.findall(r"(\S+) => not found", listing))
    if not missing:
        return f"Qt could not be loaded: {error}"
    packages = " ".join(sorted({_debian_package(library) for library in missing}))
    return f"This system lacks {', '.join(sorted(missing))}. On Debian or Ubuntu: sudo apt install {packages}"


def _check_linux(needs_display: bool) -> None:
    platform = os.environ.get("QT_QPA_PLATFORM")
    if not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        if needs_display:
            raise InputError("There is no display to open the window on. `decoylens rank` works without one.")
        platform = os.environ["QT_QPA_PLATFORM"] = "offscreen"
    on_x11 = platform == "xcb" or not (platform or os.environ.get("WAYLAND_DISPLAY"))
    plugins = ["plugins/platforms/libqxcb.so"] if on_x11 else []
    try:
        importlib.import_module("PySide6.QtWidgets")
        for plugin in plugins:
            if (_qt_folder() / plugin).exists():  # a Qt from the distribution or conda lies elsewhere, and is whole
                ctypes.CDLL(str(_qt_folder() / plugin))
    except (ImportError, OSError) as error:
        advice = installation_advice(error, "lib/libQt6Widgets.so.6", "lib/libQt6WebEngineCore.so.6", *plugins)
        raise InputError(f"The window cannot start. {advice}") from error


def _qt_folder() -> Path:
    import PySide6

    return Path(PySide6.__file__).with_name("Qt")


def _debian_package(library: str) -> str:
    """By Debian's rule: libEGL.so.1 is in libegl1, and libdbus-1.so.3 in libdbus-1-3."""
    name, _, version = library.lower().replace("_", "-").partition(".so")
    version = version.strip(".")
    regular = f"{name}-{version}" if version and name[-1].isdigit() else name + version
    return _IRREGULAR_PACKAGES.get(library, regular)
