"""The bundled pools: one of a single chain, and one of a complex."""

from pathlib import Path

from qa_gui.pipeline.settings import Settings
from qa_gui.storage import resource_path


def demo_models(*, of_complex: bool = False) -> Path:
    return resource_path("demo", "complex" if of_complex else "", "models")


def demo_settings(settings: Settings, *, of_complex: bool = False) -> Settings:
    """Offline and with its native, whatever the user's settings say but for the jobs and the cache."""
    native = demo_models(of_complex=of_complex).with_name("native.pdb")
    return Settings(priors="builtin", jobs=settings.jobs, cache=settings.cache, native=native)
