"""Whether the embedded browser can be started at all. With no OpenGL driver it would abort the whole process."""

import ctypes
import importlib
import sys
from functools import cache

from PySide6.QtGui import QGuiApplication, QOpenGLContext

from qa_gui.storage import resource_path
from qa_gui.ui.system import installation_advice

_EGL_PLATFORM_SURFACELESS = 0x31DD


@cache
def why_no_webgl() -> str | None:
    """Why the painted view must serve, if it must."""
    if not resource_path("viewer", "3Dmol-min.js").is_file():
        return "3Dmol.js is missing: install DecoyLens with pip, which fetches it."
    try:
        importlib.import_module("PySide6.QtWebEngineWidgets")
    except ImportError as error:
        return installation_advice(error, "lib/libQt6WebEngineCore.so.6")
    if sys.platform == "linux" and not _has_driver():
        return "There is no OpenGL driver. On Debian or Ubuntu: sudo apt install libgl1-mesa-dri"
    return None


def _has_driver() -> bool:
    if QGuiApplication.platformName() != "offscreen":
        return QOpenGLContext().create()
    # With no screen Qt gets no context, but the browser gets its own from EGL.
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        return False
    egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    display = egl.eglGetPlatformDisplay(_EGL_PLATFORM_SURFACELESS, None, None)
    return bool(display and egl.eglInitialize(ctypes.c_void_p(display), None, None))
