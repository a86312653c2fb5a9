"""The bundled pool."""

from pathlib import Path

from qa_gui.pipeline.settings import Settings
from qa_gui.storage import resource_path


def demo_models() -> Path:
    return resource_path("demo", "models")


def demo_settings(settings: Settings) -> Settings:
    """Offline and with its native, whatever the user's settings say but for the jobs and the cache."""
    native = resource_path("demo", "native.pdb")
    return Settings(priors="builtin", jobs=settings.jobs, cache=settings.cache, native=native)
