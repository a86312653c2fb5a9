"""The stages of fitting in their order, and running them so that an interrupted fit resumes."""

import os
import shutil
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.nn import forget_networks
from qa_gui.progress import Progress
from qa_gui.storage import load_parameters, resource_path

STAGES = (
    "esm_graphs",
    "esm_mixture",
    "geometry",
    "esm_axes",
    "checks",
    "stereochemistry",
    "priors",
    "atom_potentials",
    "opus_psp",
    "opus_ca",
    "opus_weights",
    "order",
    "suitability",
    "disorder",
    "single",
    "quality",
    "hmm",
    "native_contacts",
    "cheng",
    "rbf",
    "integrated_rbf",
    "refinement",
    "demo",
    "demo_complex",
    "interface_residues",
    "interfaces",
)
"""Each is a module of this package with a `fit`, and uses only the parameters of those before it."""

_KEPT_RESULTS = {
    "esm": "esm_mixture",
    "priors_*": "priors",
    "paper_features_*": "native_contacts",
    "examples_*": "order",
    "interface_embeddings": "esm_axes",
    "interface_evidence": "interface_residues",
}
"""What the work folder keeps, and the last stage whose parameters went into it."""


def run_stages(data: Path, out: Path, names: Sequence[str] | None, progress: Progress) -> Path:
    """Fit the named stages, or all not yet done, starting from the shipped parameters. Returns their folder."""
    from qa_gui.dev.training.data import Workspace

    for part in ("natives/index.tsv", "profiles", "train"):
        if not (data / part).exists():
            raise InputError(f"{data} has no {part}. docs/developing.md gives the layout of the data.")
    if not all(map(find_spec, ("torch", "onnxscript", "sklearn"))):
        raise InputError('Fitting needs more libraries. In the checkout, run: pip install ".[train]"')
    parameters, workspace = out / "parameters", Workspace(data, out / "work")
    if not parameters.exists():
        shutil.copytree(resource_path("parameters"), parameters)
    os.environ["DECOYLENS_PARAMETERS"] = str(parameters)
    load_parameters.cache_clear()
    forget_networks()
    done = workspace.work / "done"
    done.mkdir(parents=True, exist_ok=True)
    for place, name in enumerate(STAGES):
        if name in names if names else not (done / name).exists():
            print(f"Stage {name}", flush=True)
            import_module(f"qa_gui.dev.training.{name}").fit(workspace, progress)
            _forget_from(place, workspace.work)
            (done / name).touch()
    return parameters


def _forget_from(place: int, work: Path) -> None:
    """Everything that was made from a stage's old parameters is out of date."""
    for name in STAGES[place:]:
        (work / "done" / name).unlink(missing_ok=True)
    shutil.rmtree(work / "checkpoints" / STAGES[place], ignore_errors=True)
    for pattern, stage in _KEPT_RESULTS.items():
        if stage in STAGES[place:]:
            for folder in work.glob(pattern):
                shutil.rmtree(folder)
