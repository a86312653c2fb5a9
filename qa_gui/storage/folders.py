"""The user's cache folder."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """DECOYLENS_CACHE if set, else the platform's usual place. Nothing in it is needed: all can be recomputed."""
    return Path(os.environ.get("DECOYLENS_CACHE") or platformdirs.user_cache_dir("decoylens", appauthor=False))
