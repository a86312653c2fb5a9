"""What is remembered between runs."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from qa_gui.pipeline import Settings, all_options

_MOST_RECENT = 8


def lasting_settings() -> list[str]:
    """Those that carry over from one pool to the next. The rest describe one target."""
    return [name for name, option in all_options().items() if option.lasting]


def recall(name: str, default: Any) -> Any:
    """A remembered value, or `default` if there is none of its type."""
    try:
        value = json.loads(str(_store().value(name)))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def remember(name: str, value: Any) -> None:
    _store().setValue(name, json.dumps(value))


def recall_settings(typed: Settings, given: frozenset[str]) -> Settings:
    """The remembered settings, under those of the command line that are named in `given`."""
    remembered = Settings.from_json(recall("settings", {}))
    return typed.replace(**{name: getattr(remembered, name) for name in lasting_settings() if name not in given})


def remember_settings(settings: Settings, names: list[str]) -> None:
    values = settings.to_json()
    remember("settings", recall("settings", {}) | {name: values[name] for name in names if name in lasting_settings()})


def recent_pools() -> list[list[Path]]:
    """The paths of each that still exists, latest first."""
    pools = [[Path(path) for path in paths] for paths in recall("recent", [])]
    return [paths for paths in pools if paths and paths[0].exists()]


def remember_pool(paths: list[Path]) -> None:
    latest = [str(path.absolute()) for path in paths]
    remember("recent", [latest, *(other for other in recall("recent", []) if other != latest)][:_MOST_RECENT])


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "decoylens", "window")
